"""Notices when a screen's own thread touches a file or starts a process, which a slow disk would turn into a freeze."""

import contextlib
import os
import sys
import threading
from pathlib import Path
from unittest import mock

import debate_tui.ui

_UI = str(Path(debate_tui.ui.__file__).parent)
_EVENTS = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.remove", "fcntl.flock", "subprocess.Popen"}
_OWN_FILES = (".py", ".pyc", ".tcss")
_LOADERS = ("importlib", "textual/_path.py")  # of the program's own modules and styles
_watches = []


def _notice(what, subject):
    if not _watches or threading.current_thread() is not threading.main_thread() or str(subject).endswith(_OWN_FILES):
        return
    frame = sys._getframe()
    while frame and not any(each in frame.f_code.co_filename for each in _LOADERS):
        if frame.f_code.co_filename.startswith(_UI):
            _watches[-1].add(f"{Path(frame.f_code.co_filename).name}, {frame.f_code.co_name}: {what} {subject}")
            return
        frame = frame.f_back


def _audit(event, arguments):
    if event in _EVENTS:
        _notice(event, arguments[0])


def _noticing(call):
    def noticed(path, *arguments, **options):
        _notice(call.__name__, path)
        return call(path, *arguments, **options)

    return noticed


sys.addaudithook(_audit)


@contextlib.contextmanager
def no_disk_work_on_screens():
    _watches.append(seen := set())
    try:
        with mock.patch.multiple(os, stat=_noticing(os.stat), lstat=_noticing(os.lstat)):  # they raise no audit event
            yield
    finally:
        _watches.pop()
    assert not seen, "\n".join(sorted(seen))
