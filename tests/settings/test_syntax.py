"""Any setting's label, and its saved form, give that setting back."""

import json
import random
from pathlib import Path

import pytest

from workbench import Setting, Workbench, WorkbenchError
from workbench.project import Project
from workbench.settings.kinds import FilePath, Number, OneOf
from workbench.settings.parameter import Backend
from workbench.settings.parameters import PARAMETERS
from workbench.settings.syntax import from_text

# Fields that share a name with a parameter, or hold the characters of the syntax.
FIELDS = ["title", "text", "b", "phrase", "fields.x", "a,b", "x=y", 'say "hi"', " padded", "été\\"]
FILES = ["words.txt", "none", "a, b=c.txt", "~x", "+plus"]
# Values for the parameters whose kind has a grammar of its own.
EXAMPLES = {
    "min_match": [2, "75%"],
    "filter": ["1990:1999", "a, b", 7, 'x="y"'],
    "passages": [500, "500:100"],
}


@pytest.fixture(autouse=True)
def corpus(isolated):
    record = {"id": "a"} | dict.fromkeys(FIELDS, "1")
    Path("c.jsonl").write_text(json.dumps(record | {"title": "cat", "text": "cat dog"}) + "\n")
    Path("workbench.toml").write_text('corpus = "c.jsonl"\n')
    for name in FILES:
        Path(name).write_text("")


def random_value(draw, parameter):
    kind = parameter.kind
    if isinstance(kind, Number):
        anywhere = draw.uniform(kind.low, kind.high)
        usual = [kind.low, kind.high, *parameter.tried]
        return draw.choice([round(anywhere) if kind.whole else anywhere, draw.choice(usual)])
    if isinstance(kind, OneOf):
        return draw.choice(kind.options)
    if isinstance(kind, FilePath):
        return draw.choice([*kind.keywords, Path(draw.choice(FILES))])
    return draw.choice(EXAMPLES.get(parameter.name, [None]))


def random_setting(draw, project):
    changes = {}
    for parameter in PARAMETERS.values():
        if Backend.LOCAL in parameter.backends:
            names = [f"{parameter.name}.{field}" for field in FIELDS] if parameter.per else []
            for key in draw.sample(names, 3) if names else [parameter.name]:
                if draw.random() < 0.4:
                    changes[key] = random_value(draw, parameter)
    collection = project.engine().collection
    return collection.changed(collection.default, changes)


@pytest.mark.parametrize("seed", range(25))
def test_a_label_and_a_saved_setting_come_back_whatever_the_projects_own_becomes(seed):
    draw = random.Random(seed)
    project = Project.load()
    setting = random_setting(draw, project)
    own = random_setting(draw, project)
    project.save_setting(setting, "mine")
    project.save_setting(own)

    reloaded = Project.load()
    reloaded.reopen = lambda progress: project.engine()  # no other index is needed to compare them
    assert reloaded.current().setting == own
    for text in "mine", str(setting), setting.described(own):
        assert reloaded.system(text).setting == setting, text


@pytest.mark.parametrize(
    ("text", "name", "changes"),
    [
        ("tuned", "tuned", {}),
        ("tuned, k1 = 0.9,", "tuned", {"k1": 0.9}),
        ("k1=2,tfidf", None, {"k1": 2, "ranker": "tfidf"}),
        ("title=2,fields.b=3,b=1", None, {"fields.title": 2, "fields.b": 3, "b": 1}),
        ('metadata.source=2,"a,b"=1', None, {"fields.metadata.source": 2, "fields.a,b": 1}),
        ("language=German", None, {"language": "german"}),
        ("language=", None, {"language": None}),
    ],
)
def test_the_inline_syntax(text, name, changes):
    assert from_text(text) == (name, changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("langauge=german", "Did you mean language?"),
        ("k1=high", "k1 must be a number"),
        ("b=2", "b must be from 0 to 1"),
        ("title=-1", "the weight of title"),
        ("fields=2", "Write fields.NAME"),
        ("k1=1,title", "'title' has no value"),
        ('"title=1', "quote is not closed"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(WorkbenchError, match=message.replace("?", r"\?")):
        from_text(text)


def test_python_takes_each_parameter_by_its_name():
    setting = Setting("atire", fields={"title": 2}, language="german")
    assert setting == Setting("atire", weights={"title": 2}, language="german")
    assert (setting.fields, setting.language, setting.k1) == ({"title": 2}, "german", 1.2)
    with pytest.raises(WorkbenchError, match="Did you mean language"):
        Setting(langauge="german")


def test_a_setting_takes_its_workbenchs_language_unless_it_names_one():
    bench = Workbench({"a": "running"}, language="none")
    assert bench.search("run", setting=Setting(k1=2)) == []
    assert len(bench.search("run", setting=Setting(language="english"))) == 1
