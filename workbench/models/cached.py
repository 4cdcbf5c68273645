"""Running a model on just those texts that its store lacks, a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from workbench.arrays import Ints
from workbench.files import cache_folder
from workbench.models.store import Keys, Output, OutputStore, digest
from workbench.progress import Progress


def model_folder(*identity: object) -> Path:
    """Where everything that one model has computed is kept."""
    return cache_folder() / "models" / digest(*identity)


@dataclass(frozen=True)
class Batching:
    """How much a model is given at once. An interruption loses one batch at most."""

    texts: int
    characters: int
    longest: int  # a longer text costs no more than this, because the model stops reading

    def costs(self, lengths: Ints) -> Ints:
        return np.clip(lengths, 1, self.longest)

    def split(self, costs: Ints) -> Iterator[slice]:
        totals = costs.cumsum()
        start = 0
        while start < len(costs):
            budget = totals[start] - costs[start] + self.characters
            fitting = int(totals.searchsorted(budget, "right")) - start
            end = start + min(max(fitting, 1), self.texts)
            yield slice(start, end)
            start = end


def missing(store: OutputStore, keys: Keys, lengths: Ints) -> Ints:
    """The places of the texts that the store lacks, each text once, and the longest first.

    Texts of like length make a batch with little padding.
    """
    absent = np.flatnonzero(store.find(keys) < 0)
    _, first = np.unique(keys[absent], return_index=True)
    places = absent[np.sort(first)]
    return places[np.argsort(-lengths[places], kind="stable")]


def fill(
    store: OutputStore,
    keys: Keys,
    lengths: Ints,
    compute: Callable[[list[int]], Output],
    batching: Batching,
    progress: Progress,
) -> None:
    """Add the texts with these keys and lengths. `compute` is given their places in `keys`."""
    costs = batching.costs(lengths)
    total = int(costs.sum())
    done = 0
    for batch in batching.split(costs):
        report = partial(progress, done / total)
        report()
        with store.writing(report):
            # Another process may have done some of them while this one waited for its turn.
            places = batch.start + np.flatnonzero(store.find(keys[batch]) < 0)
            if len(places):
                store.add(keys[places], compute(places.tolist()))
        done += int(costs[batch].sum())
    if total:
        progress(1)
