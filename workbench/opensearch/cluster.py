"""A remote index as a collection."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.files import file_stamp
from workbench.index.analysis import Analyzer
from workbench.opensearch.access import Access
from workbench.opensearch.client import Client
from workbench.opensearch.documents import Documents
from workbench.opensearch.options import Options
from workbench.opensearch.ranker import ClusterRanker
from workbench.opensearch.scale import is_scaled
from workbench.opensearch.schema import Schema
from workbench.opensearch.search import SearchBody
from workbench.opensearch.searcher import Searcher
from workbench.opensearch.similarity import Similarity
from workbench.opensearch.storage import Storage
from workbench.opensearch.template import Template
from workbench.opensearch.variables import fitted
from workbench.opensearch.window import IndexScoring
from workbench.progress import Progress
from workbench.ranking.collection import Collection
from workbench.ranking.document import Document
from workbench.settings.parameter import Backend, Parameter
from workbench.settings.setting import Setting
from workbench.settings.syntax import Changes
from workbench.threads import OncePerKey


class Cluster(Collection):
    """An OpenSearch or Elasticsearch index, which is only ever read."""

    backend = Backend.CLUSTER

    def __init__(
        self,
        client: Client,
        first: Setting,
        chosen: Sequence[str],
        shown: Sequence[str],
        window: int,
    ) -> None:
        """A judge reads the `chosen` fields. k1 and b belong to those that `first` scores."""
        self._schema = Schema(client.definitions())
        self._rankers = OncePerKey[ClusterRanker]()
        self._template_versions: dict[Path, object] = {}  # as each file was when first read
        prose = self._schema.expanded(chosen) or self._schema.text_fields
        if not prose:
            raise WorkbenchError("the index has no text fields. Choose others with --field.")
        self._documents = Documents(client, self._schema, Storage(self._schema, prose, shown))

        similarity = Similarity.most_used(self._schema, self._template_fields(first) or prose)
        scaled = is_scaled(client, self._schema, similarity, self._documents)
        scoring = IndexScoring(self._schema, replace(similarity, scaled=scaled))
        self._searcher = Searcher(client, scoring, self._documents, window)

        self.name = client.access.index
        self.fields = tuple(dict.fromkeys([*self._schema.fields, *prose]))
        usual = dict.fromkeys(self._schema.text_fields or prose, 1)
        self.default = Setting(k1=similarity.k1, b=similarity.b, fields=usual)
        counting = {"size": 0, "track_total_hits": True, **self._schema.without_pipeline}
        self.size = client.search([counting])[0].total.value

    @classmethod
    def open(
        cls,
        url: str,
        *,
        first: Setting,
        fields: Sequence[str],
        shown: Sequence[str],
        options: Mapping[str, Any],
        root: Path,
        typed: bool,
    ) -> "Cluster":
        """The user vouches for a `typed` URL, and for each Path, but not str, in `options`."""
        checked = Options.checked(options)
        access = Access.to(url, typed=typed, ca_file=checked.ca_file, root=root)
        return cls(Client(access, checked.search_type), first, fields, shown, checked.window)

    @property
    def fingerprint(self) -> str:
        """Of the index's identity and size: its content is too large to read."""
        uuids = sorted(map(str, self._schema.setting("index.uuid")))
        identity = [uuids, self.size, self.default.searched]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]

    def documents(self, doc_ids: Iterable[str]) -> dict[str, Document]:
        return self._documents.get(doc_ids)

    def absent(self, doc_ids: Iterable[str]) -> set[str]:
        return self._documents.absent(doc_ids)

    def stale(self) -> bool:
        """Whether a template that has been used has changed since."""
        versions = self._template_versions.copy()
        return any(file_stamp(path) != version for path, version in versions.items())

    def choices(self, name: str) -> Sequence[str]:
        return ["bm25"] if name == "ranker" else super().choices(name)

    def subjects(self, name: str) -> Sequence[str]:
        """Only text suits a weight. The server refuses to look for a word among numbers."""
        return self.default.searched if name == "fields" else super().subjects(name)

    def ranker(self, setting: Setting, progress: Progress) -> ClusterRanker:
        template = self._template(setting)

        def build() -> ClusterRanker:
            return ClusterRanker(self, self._searcher, template, Analyzer(setting.language))

        version = template and (template.path, template.text)
        return self._rankers.get((setting.language, version), build)

    def parameter(self, setting: Setting, key: str) -> Parameter:
        declared = super().parameter(setting, key)
        if declared.name == "var" and (template := self._readable_template(setting)):
            return fitted(declared, template, key.partition(".")[2], setting[key])
        return declared

    def key(self, key: str) -> str:
        keys = self._keys(key)
        if len(keys) > 1:
            raise WorkbenchError(f"{key} stands for several fields. Name one of them.")
        return keys[0]

    def changed(self, setting: Setting, changes: Changes) -> Setting:
        changes = {own: value for key, value in changes.items() for own in self._keys(key)}
        after = setting.changed(changes)
        if not after.template:
            inherited = {f"var.{name}": None for name in setting.var if setting.template}
            return super().changed(setting.changed(inherited), changes)

        after = after.changed(self._variables(setting, after, changes))
        # A field at 0 was only left out of the multi_match. A new template runs as it is written.
        afresh = after.template != setting.template or not setting.searched
        scored = self._template_fields(after)
        zeros = [f"fields.{name}" for name in scored if after.weights.get(name) == 0]
        kept = [key for key in zeros if key in changes or not afresh]
        after = super().changed(after.changed(dict.fromkeys(zeros)), {})
        return after.changed(dict.fromkeys(kept, 0))

    def _keys(self, key: str) -> list[str]:
        """The keys of the fields that a name, an alias or a wildcard stands for."""
        name, _, field = key.partition(".")
        if name == "fields":
            with suppress(WorkbenchError):
                return [f"fields.{own}" for own in self._schema.expanded([field])]
        return [super().key(key)]

    def _variables(self, before: Setting, after: Setting, changes: Changes) -> Changes:
        """The changes that leave a setting with a value for just its template's variables."""
        template = self._readable_template(after)
        if template is None:
            return {}
        previous = self._readable_template(before) if before.template != after.template else None
        values: dict[str, Any] = dict(template.defaults)
        for name, value in after.var.items():
            if f"var.{name}" in changes:
                template.check_variable(name)
            elif name not in template.variables:
                value = None
            elif previous and previous.defaults.get(name) == value:
                value = template.defaults.get(name, value)  # the user never chose the old value
            values[name] = value
        return {f"var.{name}": value for name, value in values.items()}

    def _template(self, setting: Setting) -> Template | None:
        if not setting.template:
            return None
        self._template_versions.setdefault(setting.template, file_stamp(setting.template))
        return Template.read(setting.template)

    def _readable_template(self, setting: Setting) -> Template | None:
        """A fault in the file is left for the ranker to report, since it may be mid-edit."""
        with suppress(WorkbenchError):
            return self._template(setting)
        return None

    def _template_fields(self, setting: Setting) -> list[str]:
        """The fields that the setting's template scores, whatever its variables will be."""
        template = self._readable_template(setting)
        if template is None:
            return []
        values = {**dict.fromkeys(template.variables, 1), **template.defaults, **setting.var}
        known = {name: values[name] for name in template.variables}
        with suppress(WorkbenchError):
            return list(SearchBody.of(Setting(var=known), template, self._schema).weights)
        return []
