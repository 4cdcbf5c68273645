import json
import tomllib
from pathlib import Path

import pytest

from tests.opensearch.fake import connect
from workbench import Workbench
from workbench.errors import WorkbenchError
from workbench.opensearch.template import Template
from workbench.project import Project
from workbench.settings.setting import Setting

Q = "{{query}}"
QUERY = {"multi_match": {"query": Q, "fields": ["title", "text"]}}
BOOSTED = {"multi_match": {"query": Q, "fields": ["title^{{w}}", "text"]}}


def template(body, name="query.json"):
    Path(name).write_text(body if isinstance(body, str) else json.dumps(body))
    return Path(name)


def scores(source, setting=None):
    return pytest.approx(dict(source.rank("cat dog", setting or Setting(), 10).pairs()), rel=1e-6)


def truth(fake, **weights):
    return fake.truth("cat dog", Setting(weights=weights))


@pytest.fixture
def project(fake):
    def write(*lines):
        head = [f'corpus = "{fake.url}"', 'judgments = "grades.csv"']
        Path("workbench.toml").write_text("\n".join([*head, *lines]))

    # `b` and `c` have the query in their titles, and `d` only in its text.
    Path("grades.csv").write_text("query,doc_id,grade\ndog,d,1\ndog,b,0\ndog,c,0\ndog,a,0\n")
    write()
    return write


def test_typed_text_is_a_json_value(fake):
    text = 'cat "}}, \\ {{query}} {{w}}\n{"index": "x"}'
    source = connect(fake.url, template=template(BOOSTED), setting="var.w=3")
    found = dict(source.rank(text, Setting(), 10).pairs())
    assert found == pytest.approx(fake.truth("cat", Setting(weights={"title": 3})), rel=1e-6)
    assert fake.searches[-1]["query"] == {
        "multi_match": {"query": text, "fields": ["title^3", "text"]}
    }


def test_a_variable_may_be_bare_quoted_or_part_of_a_string():
    text = """{"match": {"{{field}}": {"query": {{query}}, "boost": {{ w }}, "slop": "{{slop}}",
        "minimum_should_match": "{{share}}%", "operator": "{{op}}"}}, "params": {"op": "or"}}"""
    values = {"field": "title", "w": 0.5, "slop": 2.0, "share": 75.0}
    options = {"query": Q, "boost": 0.5, "slop": 2, "minimum_should_match": "75%", "operator": "or"}
    body = Template.read(template(text)).body(values)
    assert json.dumps(body) == json.dumps({"query": {"match": {"title": options}}})


def test_a_variable_s_text_cannot_add_to_the_query():
    value = '", "script": "x'
    body = Template.read(template({"match": {"text": Q, "_name": "a {{v}}"}})).body({"v": value})
    assert body == {"query": {"match": {"text": Q, "_name": f"a {value}"}}}


def test_a_search_template_s_params_are_the_defaults(fake):
    body = {"source": {"query": BOOSTED}, "params": {"w": 4, "query": "an example"}}
    source = connect(fake.url, template=template(body))
    assert source.default.var == {"w": 4}
    assert scores(source) == truth(fake, title=4)
    assert scores(source, Setting(var={"w": 0.5})) == truth(fake, title=0.5)


def test_a_weight_multiplies_the_template_s_boost(fake):
    source = connect(fake.url, template=template(BOOSTED), setting="var.w=3")
    assert scores(source, Setting(weights={"title": 2})) == truth(fake, title=6)
    assert scores(source, Setting(weights={"title": 5})) == truth(fake, title=15)
    assert scores(source, Setting(weights={"text": 0})) == truth(fake, title=3, text=0)


def test_chosen_fields_are_shown_and_do_not_narrow_the_template(fake):
    source = connect(fake.url, fields=["title"], template=template(QUERY))
    assert scores(source) == truth(fake)
    assert source.document("a").prose == {"title": "cat"}
    source = connect(fake.url, fields=["title"])
    assert scores(source, Setting(template="query.json")) == truth(fake)
    source = connect(fake.url, template="query.json", setting="text=0")
    assert scores(source, Setting(k1=1.2)) == truth(fake, text=0)


def test_a_weight_that_the_template_cannot_use_is_pointed_out(fake):
    body = {"multi_match": {"query": Q, "fields": ["text"]}}
    source = connect(fake.url, template=template(body), setting="title=2")
    source.rank("cat", Setting(), 10)
    assert "does not score title" in source.caveats(["cat"])[0]


def test_a_changed_file_shows_at_once(fake):
    source = connect(fake.url, template=template(QUERY))
    assert scores(source) == truth(fake)
    assert not source.stale()
    template("{")
    assert source.stale()
    with pytest.raises(WorkbenchError, match="not valid JSON"):
        scores(source)
    template({**BOOSTED, "params": {"w": 7}})
    assert scores(source) == truth(fake, title=7)


def test_each_template_keeps_its_own_defaults(fake, project):
    template({**BOOSTED, "params": {"w": 2}}, "a.json")
    template({**BOOSTED, "params": {"w": 5}}, "b.json")
    template(QUERY, "plain.json")
    project('template = "a.json"')
    names = "current", "template=b.json", "template=plain.json", "template="
    systems = [Project.load().system(name) for name in names]
    assert [system.setting.var for system in systems] == [{"w": 2}, {"w": 5}, {}, {}]
    for system in systems:
        assert Project.load().system(str(system.setting)).setting == system.setting


def test_each_variable_gets_values_that_its_option_takes(fake):
    options = {"tie_breaker": "{{tie}}", "slop": "{{slop}}", "minimum_should_match": "{{mm}}%"}
    options |= {"operator": "{{op}}", "boost": "{{tiny}}"}
    params = {"w": 2, "tie": 0.3, "slop": 0, "mm": 50, "op": "or", "tiny": 0.001}
    body = {"multi_match": BOOSTED["multi_match"] | options, "params": params}
    source = connect(fake.url, template=template(body))
    stops = {name: source.parameter(source.default, f"var.{name}").stops for name in params}
    assert [max(stops[name]) for name in ("tie", "mm", "tiny", "w")] == [1, 100, 0.01, 100]
    assert all(stop % 1 == 0 for stop in stops["slop"]) and not stops["op"]


def test_compare_two_templates_and_tune_a_variable(project, cli):
    template(BOOSTED)
    template({"multi_match": {"query": Q, "fields": ["title^4", "text"]}}, "plain.json")
    systems = "template=plain.json", "template=query.json,var.w=0.1"
    (compared,) = cli("compare", *systems, "-m", "RR", "--format", "json").json()["comparisons"]
    assert (compared["baseline"], compared["difference"]) == pytest.approx((1 / 3, 2 / 3))

    start = "--template", "query.json", "--setting", "var.w=4"
    tuned = cli("tune", *start, "--over", "var.w=0.1,2,4", "-m", "RR", "--save", "current")
    assert 'use "params": {"w": 0.1}' in tuned.out
    saved = tomllib.loads(Path("workbench.toml").read_text())
    assert (saved["template"], saved["var"]) == ("query.json", {"w": 0.1})
    assert cli("score", "-m", "RR", "--format", "json").json()["mean"]["RR"] == 1


def test_tune_tries_values_that_suit_a_variable_and_takes_text(fake, project, cli):
    options = QUERY["multi_match"] | {"tie_breaker": "{{tie}}", "operator": "{{op}}"}
    template({"multi_match": options, "params": {"tie": 0.3, "op": "or"}})
    project('template = "query.json"')
    assert cli("tune", "--over", "var.tie", "--over", "var.op=or,and").status == 0
    sent = [s["query"]["multi_match"] for s in fake.searches if "tie_breaker" in str(s)]
    assert {query["tie_breaker"] for query in sent} == {step / 10 for step in range(11)}
    assert {query["operator"] for query in sent} == {"or", "and"}
    assert "no usual values" in cli("tune", "--over", "var.op").err


def test_a_template_may_be_named_in_the_opensearch_table(fake, project, cli):
    template({**BOOSTED, "params": {"w": 9}})
    project("[opensearch]", 'template = "query.json"', "window = 50")
    hits = cli("search", "cat dog", "--format", "json").json()["hits"]
    assert {hit["doc_id"]: hit["score"] for hit in hits} == pytest.approx(truth(fake, title=9))
    opened = Project.load()
    opened.save_setting(opened.system("template=").setting)
    assert Project.load().current().setting.template is None


@pytest.mark.parametrize("place", ["", "[opensearch]", "[settings.other]"])
@pytest.mark.parametrize("name", ["../query.json", "link.json"])
def test_a_project_s_template_stays_inside_the_project(fake, cli, monkeypatch, place, name):
    outside = template(QUERY).absolute()
    Path("project").mkdir()
    monkeypatch.chdir("project")
    Path("link.json").symlink_to(outside)
    Path("workbench.toml").write_text(f'corpus = "{fake.url}"\n{place}\ntemplate = "{name}"')
    assert "inside the project" in cli("search", "cat").err
    assert not fake.requests

    Path("workbench.toml").write_text(f'corpus = "{fake.url}"')
    assert cli("search", "cat", "--template", outside).status == 0
    opened = Project.load(template=outside)
    with pytest.raises(WorkbenchError, match="inside the project"):
        opened.save_setting(opened.current().setting, "mine")
    assert cli("search", "cat").status == 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("template=query.json", "{{w}} has no value. Give one with var.w=1"),
        ("template=query.json,var.w=1,var.ww=2", "unknown variable 'ww'. Did you mean w"),
        ("template=query.json,var.w=nan", "var.w must be"),
        ("template=query.json,var.w=high", "the boost ^high is not a number"),
        ("template=none.json", "no such template"),
        ("var.w=1", "Name one with template=FILE"),
    ],
)
def test_bad_settings(project, cli, setting, message):
    template(BOOSTED)
    result = cli("search", "cat", "--setting", setting)
    assert result.status == 2 and message in result.err


def test_a_local_corpus_refuses_a_template(cli):
    Path("docs.jsonl").write_text('{"id": "a", "text": "cat"}')
    result = cli("search", "cat", "--corpus", "docs.jsonl", "--template", template(QUERY))
    assert "applies only to an OpenSearch index" in result.err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{\n"match": {"text": "{{query}}",}}', "line 2: not valid JSON"),
        ("[" * 5000 + "]" * 5000, "nested too deeply"),
        ('{"a":' * 200 + "1" + "}" * 200, "nested too deeply"),
        (" " * 1_000_001, "at most 1,000,000 bytes"),
        ([Q], "a JSON object"),
        ({"match": {"text": "cat"}}, "as a whole value"),
        ({"match": {"text": "a {{query}}"}}, "longer string"),
        ({"match": {Q: Q}}, "or a key"),
        ('{"match": {"text": "{{query}}"}, "match": {"title": "x"}}', "'match' twice"),
        ('{"match": {"text": "{{query}}", "boost": {{w}}{{^w}}2{{/w}}}}', "Mustache sections"),
        ({**BOOSTED, "params": {"w": [1]}}, "a number or text"),
        ({"query": QUERY, "search_pipeline": {}}, "the name of a pipeline"),
        ({"query": QUERY, "sort": ["n"]}, "remove 'sort'"),
        ({"post_filter": QUERY, "min_score": 1}, 'needs a "query"'),
        ({"hybrid": {"queries": [QUERY]}}, "needs a pipeline"),
        ({"match": {"titel": Q}}, "Did you mean title"),
        ({"multi_match": {"query": Q, "fields": ["txt^2"]}}, "Did you mean text"),
    ],
    ids=range(17),
)
def test_bad_templates(fake, body, message):
    with pytest.raises(WorkbenchError, match=message):
        connect(fake.url, template=template(body)).rank("cat", Setting(), 10)
    assert not any("query" in search for search in fake.searches)


def test_a_hybrid_query_is_sent_whole_and_keeps_the_server_s_order(fake):
    hybrid = {"hybrid": {"queries": [QUERY]}}
    trees = fake.trees
    fake.trees = lambda query: trees(query["hybrid"]["queries"][0] if "hybrid" in query else query)
    body = {"query": hybrid, "search_pipeline": "normalise"}
    source = connect(fake.url, template=template(body))
    served = fake.result(
        {"query": {"multi_match": {**QUERY["multi_match"], "query": "cat"}}, "size": 9}
    )
    in_order = [hit["_id"] for hit in served["hits"]["hits"]]
    assert source.rank("cat", Setting(k1=3), 10).doc_ids == in_order
    assert fake.searches[-1]["search_pipeline"] == "normalise"
    assert not fake.searches[-1]["explain"]
    assert "not among the 3 hits" in source.explain("cat", Setting(), ["d"])[0].note


def test_a_template_in_python(fake):
    setting = Setting(template=template(BOOSTED), var={"w": 3})
    hits = Workbench(fake.url).search("cat dog", setting=setting)
    assert {hit.doc_id: hit.score for hit in hits} == pytest.approx(truth(fake, title=3))
