"""The time that a job has left."""

from workbench.progress import Pace


def test_the_time_left_leaves_out_the_time_to_start(monkeypatch):
    pace = Pace()
    told = []
    for now, done in [(0, 0), (60, 0.1), (70, 0.15), (220, 0.9), (240, 1), (300, 0.1)]:
        monkeypatch.setattr("time.monotonic", lambda now=now: now)
        pace.note(done)
        told.append(pace.time_left)
    assert told == ["", "", "3 min left", "20 s left", "", ""]
