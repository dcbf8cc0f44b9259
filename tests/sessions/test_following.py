"""A session that is read in one thread and shown in another."""

import os

import pytest

from debate_tui.agents.events import Text
from debate_tui.debate.events import TurnStarted
from debate_tui.sessions import journal, lock
from debate_tui.sessions.following import FollowedSession
from debate_tui.sessions.session import Session
from debate_tui.sessions.streams import StreamWriter, call_name
from tests.support.play import Table


class Replay:
    """A finished debate, written again event by event while the lock is held."""

    def __init__(self, folder):
        table = Table()
        table.play()
        self.folder, self.left = folder, [*table.session.events]
        folder.mkdir()
        self.lock = lock.acquire(folder)
        self.step()

    def step(self):
        event = self.left.pop(0)
        with (self.folder / journal.JOURNAL).open("ab") as file:
            file.write(journal.encode(event))
        if isinstance(event, TurnStarted):
            writer = StreamWriter(self.folder, call_name(event.key, event.attempt), "")
            writer.write(Text(f"The {event.key.role} begins."))
            writer.close()
        return event


@pytest.fixture
def replay(tmp_path):
    return Replay(tmp_path / "replayed")


def as_shown(session):
    return session.debate.status, [(turn.state, session.text_of(turn)) for turn in session.debate.turns.values()]


@pytest.mark.parametrize("looks_per_refresh", [1, 3, 1000])
def test_it_shows_what_a_fresh_reading_would(replay, looks_per_refresh):
    followed = FollowedSession(replay.folder)
    while replay.left:
        replay.step()
        assert followed.look()
        if len(replay.left) % looks_per_refresh == 0:
            followed.refresh()
            assert as_shown(followed) == as_shown(Session(replay.folder)) == as_shown(FollowedSession(replay.folder))
    assert followed.debate.finished and not followed.look()


def test_a_turn_whose_runner_died_unseen_keeps_its_text(replay):
    followed = FollowedSession(replay.folder)
    while not isinstance(started := replay.step(), TurnStarted):
        pass
    os.close(replay.lock)
    assert followed.refresh() == []  # it has not looked
    followed.look()
    followed.refresh()
    assert as_shown(followed) == ("interrupted", [("interrupted", f"The {started.key.role} begins.")])
