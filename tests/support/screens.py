"""The app without a terminal, for tests of one screen or dialog."""

import asyncio
from pathlib import Path

from debate_tui.config.settings import load_settings
from debate_tui.ui.app import DebateApp
from tests.support.disk_watch import no_disk_work_on_screens


def shown(app):
    return "\n".join(strip.text.rstrip() for strip in app.screen._compositor.render_strips())


def drive(steps, app=None, size=(80, 24)):
    """Runs `await steps(app, pilot)`, by default on the home screen. It fails if a screen waits for the disk."""

    async def run():
        running = app or DebateApp(load_settings(Path.cwd()))
        with no_disk_work_on_screens():
            async with running.run_test(size=size) as pilot:
                await pilot.pause()
                return await steps(running, pilot)

    return asyncio.run(run())


async def see(pilot, text, gone=False):
    for _ in range(400):
        await pilot.pause(0.02)
        if (text in shown(pilot.app)) != gone:
            return
    raise AssertionError(f"{text!r} is {'still' if gone else 'not'} shown:\n{shown(pilot.app)}")
