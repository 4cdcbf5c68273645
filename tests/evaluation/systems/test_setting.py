"""A setting as a system."""

from workbench import Workbench

CHUNKS = [{"id": "1", "source": "a", "text": "red fox"}, {"id": "2", "source": "b", "text": ""}]


def test_a_document_with_no_passages_is_explained_as_no_result():
    why = Workbench({"a": "red fox", "b": ""}).explain("fox", "b", "passages=100")
    assert (why.score, why.note) == (0, "It has no text, so it has no passages.")


def test_a_relevant_document_with_no_text_does_not_stop_a_diagnosis():
    bench = Workbench(CHUNKS, {"fox": {"b": 1}}, source_field="source")
    assert bench.diagnose().failing == 1
