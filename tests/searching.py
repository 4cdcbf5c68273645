"""Searching a collection by text, without the objects that the app and the commands pass."""

from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.progress import quiet
from workbench.ranking.engine import Engine


class Searching:
    """A collection with its rankers. A field that a setting leaves out has its usual weight."""

    def __init__(self, collection, **changes):
        self.collection = collection
        self.engine = Engine(collection)
        self.changes = changes

    def __getattr__(self, name):
        return getattr(self.collection, name)

    def whole(self, setting):
        return self.collection.changed(setting, self.changes)

    def system(self, setting):
        return SettingSystem(self.engine, self.whole(setting))

    @property
    def usual_ranker(self):
        return self.engine.ranker(self.whole(self.collection.default), quiet)

    def rankings(self, texts, setting, depth):
        return self.system(setting).rankings([Query("", text) for text in texts], depth)

    def rank(self, text, setting, depth):
        return next(self.rankings([text], setting, depth))

    def explain(self, text, setting, doc_ids):
        return self.system(setting).explain(Query("", text), doc_ids)

    def words(self, text):
        return self.usual_ranker.words(text)

    def caveats(self, texts):
        return self.usual_ranker.caveats([Query("", text) for text in texts])

    def applying(self, setting):
        return self.usual_ranker.applying(self.whole(setting))
