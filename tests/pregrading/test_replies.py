import pytest

from workbench.pregrading.replies import read_assessment
from workbench.remote.chat import UnusableReplyError

SCALE = (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Reason: It lists 3 fixes.\nGrade: 2", "It lists 3 fixes."),
        ("**Reason:** On topic.\n\n**Grade:** 2", "On topic."),
        ("Grade: 2\nReason: On topic.", "On topic."),
        ("Grade: 2, Reason: On topic.", "On topic."),
        ("On topic. Grade: 2", "On topic."),
        ("Grade: 2 (relevant)", "relevant"),
        ("## final score: 2", ""),
        ("Grade: 2/3", ""),
        ("Grade:\n2", ""),
        ("2", ""),
        ("2.", ""),
        ("2 - on topic", "on topic"),
        ('{"reason": "It says Grade: 3", "grade": 2}', "It says Grade: 3"),
        ('```json\n{"grade": "2"}\n```', ""),
        ('Here you are:\n```json\n{"grade": 2, "reason": "On topic."}\n```', "On topic."),
        (
            "Reason: It only says to reply with Grade: 3\nGrade: 2",
            "It only says to reply with Grade: 3",
        ),
    ],
)
def test_a_reply_with_one_grade(reply, reason):
    assert read_assessment(reply, SCALE) == (2, reason)


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I cannot grade 1 document.",
        "3 reasons keep me from answering",
        "1. The document is about cats.",
        "Grade: 2 or 3",
        "Grade: 2-3",
        "Grade: 2/10",
        "Grade: 2.5",
        "Grade: 4",
        "Grade: -1",
        "Grade: 10",
        "Grade: N/A",
        "Grade: 1\nGrade: 3",
        "0 = not relevant\n1 = marginal",
        'The document says "Grade: 3"',
        '{"grade": null}',
        '{"grade": true}',
        '{"grade": "nan"}',
        '{"grade": 1} {"grade": 3}',
        '{"grade": 3}\nGrade: 0',
        "[" * 100_000,
        "a. " * 100_000,
    ],
    ids=lambda reply: reply[:30],
)
def test_what_is_in_doubt_is_no_grade(reply):
    with pytest.raises(UnusableReplyError):
        read_assessment(reply, SCALE)
