"""The one place where a setting's ranker is put together."""

from workbench.progress import Progress, quiet
from workbench.ranking.collection import Collection
from workbench.ranking.ranker import Ranker
from workbench.settings.setting import Setting


class Engine:
    """Builds the ranker that a setting needs for a collection, and keeps it for the next."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection

    def ranker(self, setting: Setting, progress: Progress = quiet) -> Ranker:
        """Settings that can share a ranker get the same one. Only the first call is slow."""
        return self.collection.ranker(setting, progress)

    def ready(self, setting: Setting) -> bool:
        """Whether `ranker` would return at once."""
        return self.collection.ready(setting)
