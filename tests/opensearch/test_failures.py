import pytest

from tests.opensearch.fake import connect
from workbench.errors import WorkbenchError
from workbench.opensearch import client
from workbench.settings.setting import Setting

TRIES = 4
BREAKER = {"error": {"type": "circuit_breaking_exception", "reason": "Data too large"}}
FAILURE = {"reason": {"type": "script_exception", "reason": "runtime error"}}


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        ((401, b"Unauthorized", {}), "HTTP 401. Set WORKBENCH_OPENSEARCH_USER", 1),
        ((403, {"error": {"reason": "no permissions"}}, {}), r"403 \(no permissions\)", 1),
        ((404, {}, {}), "no such index", 1),
        ((400, {"error": {"type": "index_closed_exception"}}, {}), "index_closed", 1),
        ((429, BREAKER, {}), "429.*Data too large", TRIES),
        ((503, b"<html>", {}), "503", TRIES),
        ((200, b"<html>", {}), "not one of OpenSearch's", 1),
        ((200, {"responses": []}, {}), "not one of OpenSearch's", 1),
        ((200, b"{", {"Content-Length": 99}), "connection was lost", TRIES),
        ("drop", "connection was lost", TRIES),
        ("hang", "timed out", 1),
    ],
)
def test_a_failed_request_is_an_error_and_leaves_no_trace(fake, monkeypatch, fault, message, tries):
    source = connect(fake.url)
    fake.faults = [fault] * 10
    with monkeypatch.context() as patch, pytest.raises(WorkbenchError, match=message):
        patch.setattr(client, "READ_SECONDS", 0.5 if fault == "hang" else 60)
        source.rank("fox", Setting(), 10)
    assert len(fake.faults) == 10 - tries
    fake.faults = []
    assert source.rank("fox", Setting(), 10).doc_ids == ["d"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"timed_out": True}, "timed out"),
        (
            {"_shards": {"total": 3, "successful": 2, "failed": 1, "failures": [FAILURE]}},
            r"2 of 3 shards answered \(script_exception: runtime error\)",
        ),
        ({"_shards": {"total": 3, "successful": 2, "failed": 0}}, "2 of 3 shards"),
        ({"_shards": {"total": 0}}, "no such index"),
        ({"status": 429, **BREAKER}, "429"),
        ({"status": 403, "error": "no"}, "403"),
        ({"hits": {"hits": [{"_id": "a", "_score": 1}] * 2}}, "2 documents have the id 'a'"),
    ],
)
def test_a_failure_inside_http_200_never_becomes_a_result(fake, change, message):
    source = connect(fake.url)
    # Only the searches that find `d` fail, so a batch has good ones too.
    fake.edit = lambda r: r | change if any(h["_id"] == "d" for h in r["hits"]["hits"]) else r
    with pytest.raises(WorkbenchError, match=message):
        list(source.rankings([*(f"cat {n}" for n in range(25)), "fox"], Setting(), 10))
    with pytest.raises(WorkbenchError, match=message):
        source.absent(["d"])


def test_a_passing_fault_is_retried(fake):
    source = connect(fake.url)
    fake.faults = [(429, BREAKER, {}), "drop", (502, b"", {})]
    assert source.rank("fox", Setting(), 10).doc_ids == ["d"]


def test_a_server_that_has_gone(fake):
    source = connect(fake.url)
    fake.close()
    with pytest.raises(WorkbenchError, match=r"cannot connect \(.*refused"):
        source.rank("fox", Setting(), 10)


def test_a_wildcard_that_matches_no_index(fake):
    fake.faults = [(200, {}, {})]
    with pytest.raises(WorkbenchError, match="no such index"):
        connect(f"{fake.origin}/none*")
