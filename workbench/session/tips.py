"""What a newcomer might try next, going by what they have done."""

from workbench.session.session import Session


class Tips:
    """Leads through one round of grading, tuning and diagnosing, a line at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._pinned = False

    @property
    def current(self) -> tuple[str, str]:
        """The keys to press, and what they do."""
        session = self._session
        self._pinned |= session.baseline is not None
        if not (session.grading.touched or self._pinned):
            return "Enter, then 0 to 3", "grades a result, and u undoes it. Or type a query."
        if not self._pinned:
            return "b", "pins this ranking as the baseline, for changes to be measured against."
        if session.baseline == session.system:
            return "- - - -", "lowers b, so that long documents are held back less."
        return "i", "diagnoses the failing queries, s shows before and after, and S saves."
