from tests.formats.samples import write
from workbench.formats.wordlists import read_synonyms


def test_a_comment_beside_a_rule_is_not_a_synonym():
    rules = read_synonyms(write("s.txt", "tv, telly  # British, informal\nc#, #csharp\n"))
    assert [rule.searched for rule in rules] == [("tv", "telly"), ("c#", "#csharp")]
