"""Shows progress. Calling Python now and then is also what lets Ctrl-C through."""

import atexit
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from heed import _arguments as given

ProgressOption = bool | Callable[[float], object]

# Python kills a daemon thread that calls it after its exit, which C++ does not survive. So such work is stopped first.
_exiting = threading.Event()
_daemon_work: set["Watcher"] = set()
os.register_at_fork(after_in_child=_daemon_work.clear)


@atexit.register
def _stop_daemon_work() -> None:
    _exiting.set()
    while _daemon_work:
        time.sleep(0.01)


class Watcher:
    """Passes the share that is done to the caller's function, or else draws a bar once a second has gone by."""

    def __init__(self, progress: ProgressOption, title: str) -> None:
        self._callback = progress if callable(progress) else None
        self._draws = self._callback is None and given.flag(progress, "progress")
        self._title = title
        self._start = time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> "Watcher":
        if threading.current_thread().daemon:
            _daemon_work.add(self)
            if _exiting.is_set():
                _daemon_work.remove(self)
                raise SystemExit
        return self

    def __exit__(self, *_: object) -> None:
        _daemon_work.discard(self)
        if self._bar is not None:
            self._bar.close()

    def __call__(self, share: float, note: str = "") -> None:
        if _exiting.is_set() and self in _daemon_work:
            raise SystemExit
        if self._callback is not None:
            self._callback(share)
        elif self._draws and time.monotonic() > self._start + 1:
            if self._bar is None:
                from tqdm import tqdm

                layout = "{l_bar}{bar}| {remaining} left{postfix}"
                self._bar = tqdm(desc=self._title, total=1, initial=share, bar_format=layout, leave=False)
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(max(min(share, 1) - self._bar.n, 0))
