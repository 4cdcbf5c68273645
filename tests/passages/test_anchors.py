import random

from workbench.passages.anchors import anchor_of, find, find_edited
from workbench.passages.unspaced import Needles, Unspaced

QUOTE = (
    "Net revenue rose by four percent, mostly on account of the new stores in the north and east."
)


def refound(old, start, end, new):
    found = find(anchor_of(Unspaced(old), start, end), Unspaced(new), start)
    return found and (found.start, found.end)


def test_spacing_does_not_count():
    new = "Intro.\n\n" + QUOTE.replace(" ", "\n   ")
    assert refound(QUOTE, 0, len(QUOTE), new) == (8, len(new))


def test_the_context_tells_occurrences_apart_when_they_change_places():
    first = f"In the year before. {QUOTE} So much for that year."
    second = f"In the year after. {QUOTE} And so it went on."
    old = f"{first}\n{second}"
    start = old.rindex(QUOTE)
    assert refound(old, start, start + len(QUOTE), f"{second}\n{first}")[0] == second.index(QUOTE)


def test_a_deleted_stretch_does_not_pass_its_grade_to_its_twin():
    old = f"Alpha. {QUOTE} Beta. {QUOTE} Gamma."
    assert refound(old, 7, 7 + len(QUOTE), f"Alpha. Beta. {QUOTE} Gamma.") is None


def test_an_edited_stretch_is_found_only_if_it_resembles_the_old_one():
    anchor = anchor_of(Unspaced(QUOTE), 0, len(QUOTE))
    new = Unspaced("Intro. " + QUOTE.replace("account", "the back"))
    assert find(anchor, new, 0) is None
    assert find_edited(anchor, new, 0, lambda text: True)[:2] == (7, len(new.text))
    assert find_edited(anchor, new, 0, lambda text: False) is None


def test_needles_agree_with_a_plain_search():
    rng = random.Random(0)
    text = "".join(rng.choices("ab", k=3000))
    needles = [text[at : at + rng.randint(1, 60)] for at in range(0, 3000, 23)]
    needles += ["".join(rng.choices("ab", k=40)) for _ in range(50)]
    assert Needles(needles).within(text) == {needle for needle in needles if needle in text}
