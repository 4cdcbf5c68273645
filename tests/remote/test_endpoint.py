import time
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.remote.mock import MockEndpoint
from workbench.errors import WorkbenchError
from workbench.remote.endpoint import Endpoint, RejectedError

KEY = "sk-s3cr3t"


@pytest.fixture(autouse=True)
def a_key_and_no_endpoint(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


@pytest.fixture
def mock():
    with MockEndpoint(lambda body: {"echo": body}) as server:
        yield server


def pauses_of(endpoint):
    pauses = []
    assert endpoint.post("/echo", {"a": 1}, dict, pauses.append) == {"echo": {"a": 1}}
    return pauses


def failure(endpoint):
    with pytest.raises(WorkbenchError) as caught:
        pauses_of(endpoint)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    return caught.value


def test_there_is_no_default_host():
    with pytest.raises(WorkbenchError, match="Set OPENAI_BASE_URL or give --endpoint"):
        Endpoint()


def test_the_key_goes_to_the_endpoint_that_the_user_named(mock, monkeypatch):
    pauses_of(Endpoint(f"{mock.url}/"))
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
    pauses_of(Endpoint())
    assert mock.requests == [("/v1/echo", f"Bearer {KEY}", {"a": 1})] * 2


def test_the_key_of_one_server_does_not_go_to_another(mock, monkeypatch):
    with MockEndpoint() as owner:
        monkeypatch.setenv("OPENAI_BASE_URL", owner.url)
        mock.faults = [(401, {}, {})]
        assert "OPENAI_BASE_URL names another server" in str(failure(Endpoint(mock.url)))
    assert mock.requests[0].authorization is None


def test_the_key_does_not_cross_a_network_in_the_clear():
    credentials = Endpoint("http://models.example/v1").credentials  # nothing is sent
    assert not credentials.header
    assert "Use https" in credentials.advice


@pytest.mark.parametrize("form", ["http://me:{key}@{host}/v1", "http://{host}/v1?key={key}", "v1"])
def test_a_faulty_url_is_refused_and_not_repeated(mock, form):
    with pytest.raises(WorkbenchError, match="URL") as caught:
        Endpoint(form.format(key=KEY, host=f"127.0.0.1:{mock.server_port}"))
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("status", [408, 409, 429, 500, 502, 503])
def test_a_passing_fault_is_retried(mock, status):
    mock.faults = [(status, b"<html>", {}), "drop"]
    assert pauses_of(Endpoint(mock.url)) == [0.5, 1]


@pytest.mark.parametrize(
    ("header", "seconds"), [("2.5", 2.5), ("7", 7), ("soon", 0.5), ("nan", 0.5), ("-3", 0.5)]
)
def test_retry_after_in_seconds(mock, header, seconds):
    mock.faults = [(429, {}, {"Retry-After": header})]
    assert pauses_of(Endpoint(mock.url)) == [seconds]


def test_retry_after_as_a_date(mock):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=50), usegmt=True)
    mock.faults = [(429, {}, {"Retry-After": date})]
    assert pauses_of(Endpoint(mock.url)) == [pytest.approx(45, abs=5)]


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        ((429, {}, {"Retry-After": "3600"}), "a pause of 3,600 s", 1),
        ((429, {"error": {"code": "insufficient_quota"}}, {}), "out of credit", 1),
        ((401, {"error": {"message": f"bad key {KEY}"}}, {}), "Check OPENAI_API_KEY", 1),
        ((403, {"error": f"no {KEY}"}, {}), "(no ***)", 1),
        ((404, {"error": {"message": "no model x"}}, {}), "(no model x)", 1),
        ((307, b"", {"Location": "/elsewhere"}), "redirects are not followed", 1),
        ((200, b"<html>", {}), "not in the form of OpenAI's API", 1),
        ((500, {"detail": "out of memory"}, {}), "HTTP 500 (out of memory)", 5),
    ],
)
def test_a_failure_names_its_cause(mock, fault, message, tries):
    mock.faults = [fault] * 10
    assert message in str(failure(Endpoint(mock.url)))
    assert len(mock.requests) == tries


def test_a_refused_request_keeps_the_server_s_reason(mock):
    mock.faults = [(400, {"error": {"message": f"too long for {KEY}"}}, {})]
    error = failure(Endpoint(mock.url))
    assert isinstance(error, RejectedError)
    assert error.reason == "too long for ***"


def test_a_request_that_times_out_is_not_sent_again(mock):
    mock.answer = lambda body: time.sleep(0.4) or {}
    assert "timed out after 0.1 s" in str(failure(Endpoint(mock.url, seconds=0.1)))
    assert len(mock.requests) <= 1
