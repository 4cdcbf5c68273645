"""The search for the best setting on some queries, over every parameter that can be tuned."""

from collections.abc import Mapping, Sequence

from workbench.arrays import Floats
from workbench.evaluation.measuring.measures import Measure
from workbench.evaluation.systems.setting import SettingSystem
from workbench.judgments.model import Query
from workbench.progress import Progress
from workbench.settings.kinds import Number
from workbench.settings.parameters import parameter_of
from workbench.settings.setting import Setting
from workbench.tuning.ascent import ascended, is_clear_gain
from workbench.tuning.grid import Axes
from workbench.tuning.keys import switched_on
from workbench.tuning.shortlists import Shortlists
from workbench.tuning.stop_words import TermUse, stopping, suspects

# How many standard errors a gain must be, for a change to be kept.
ONE_CHANGE = 1.0
ALL_CHANGES = 2.0


class SettingSearch:
    """Finds a setting from these queries alone, so that other queries can check it.

    It switches everything on, adds stop words, climbs, and then takes back each change that does
    not clearly help. If the whole is no clear gain on the real measure, the start stays.
    """

    def __init__(
        self,
        start: SettingSystem,
        queries: Sequence[Query],
        measure: Measure,
        axes: Axes,
        uses: Sequence[Mapping[str, TermUse]],
    ) -> None:
        self._start = start
        self._queries = queries
        self._measure = measure
        self._axes = axes
        self._uses = uses
        self._rescored = [key for key in axes if start.ranker().rescores(key)]

    def run(self, progress: Progress) -> SettingSystem:
        system = self._system(switched_on(self._start.setting, self._axes))
        system = self._climbed_by_gathering(system, progress)
        system = self._with_stop_words(system)
        # The second climb starts from shortlists that the first one's setting has chosen.
        for done in 0.1, 0.4:
            progress(done)
            system = self._climbed(system, self._rescored, wide=True)
        progress(0.7)
        system = self._simplified(system)
        progress(0.8)
        changed = system.setting.changes_from(self._start.setting)
        system = self._climbed(
            system, [key for key in self._rescored if key in changed], wide=False
        )
        before = self._measured(self._start, self._queries)
        after = self._measured(system, self._queries)
        return system if is_clear_gain(before, after, ALL_CHANGES) else self._start

    def _climbed(self, system: SettingSystem, keys: list[str], *, wide: bool) -> SettingSystem:
        if not keys:
            return system
        values = Shortlists(system, self._queries, keys).values
        axes = {key: self._axes[key] for key in keys}
        setting = ascended(values, system.setting, axes, wide=wide)
        return self._system(ascended(values, setting, axes, wide=False))

    def _climbed_by_gathering(self, system: SettingSystem, progress: Progress) -> SettingSystem:
        """Keys such as a template's variables cost a search at each step, and so get one pass.

        They go first, since a server answers soonest at its own k1 and b.
        """
        axes = {key: self._axes[key] for key in self._axes if key not in self._rescored}
        if not axes:
            return system
        shortlists = Shortlists(system, self._queries)

        def values(setting: Setting) -> Floats:
            progress(0)  # so that the job can be stopped
            return shortlists.values(setting)

        return self._system(ascended(values, system.setting, axes, wide=True))

    def _with_stop_words(self, system: SettingSystem) -> SettingSystem:
        """A word that relevant documents lack is stopped, unless its queries clearly lose by it."""
        for word, rows in suspects(self._uses).items():
            queries = [self._queries[row] for row in rows]
            stopped = system.changed(stopping(system, [word]))
            without = self._measured(stopped, queries)
            if not is_clear_gain(without, self._measured(system, queries), ONE_CHANGE):
                system = stopped
        return system

    def _simplified(self, system: SettingSystem) -> SettingSystem:
        """Without the changes that do about as well undone. The least useful is tried first."""
        start = self._start.setting
        setting = system.setting
        shortlists = Shortlists(system, self._queries, self._rescored)

        def loses(key: str, value: object) -> bool:
            # Stop words have passed a test of their own, and each touches only a few queries.
            errors = 0 if key == "stop" else ONE_CHANGE
            other = shortlists.values(setting.changed({key: value}))
            return is_clear_gain(other, shortlists.values(setting), errors)

        undone = {key: _least_if_off(key, start[key]) for key in setting.changes_from(start)}
        without = {key: shortlists.values(setting.changed({key: undone[key]})) for key in undone}
        for key in sorted(undone, key=lambda key: -without[key].mean()):
            # The first test is quick. Only the second sees a document that nothing else would find.
            if not (loses(key, undone[key]) or loses(key, start[key])):
                setting = setting.changed({key: start[key]})
                if not shortlists.follows(setting):
                    shortlists = Shortlists(self._system(setting), self._queries, self._rescored)
        return self._system(setting)

    def _system(self, setting: Setting) -> SettingSystem:
        return SettingSystem(self._start.engine, self._start.collection.changed(setting, {}))

    def _measured(self, system: SettingSystem, queries: Sequence[Query]) -> Floats:
        return self._measure.additive(system.scores(queries, [self._measure]).values[0])


def _least_if_off(key: str, value: float) -> float:
    """Shortlists cannot follow a weight down to 0, so the least weight above it stands in."""
    parameter = parameter_of(key)
    if isinstance(parameter.kind, Number) and parameter.switched_off(value):
        return parameter.kind.low
    return value
