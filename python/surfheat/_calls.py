"""Runs a call of the library on a thread of its own, while the caller's thread listens to it.

So Ctrl-C, warnings and progress all happen where Python expects them.
"""

import contextlib
import logging
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from numbers import Integral
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._errors import BadInput, SurfheatWarning, in_python_words

Outcome = TypeVar("Outcome")
ProgressChoice: TypeAlias = bool | Callable[[float, float], object] | None

_logger = logging.getLogger("surfheat")
_POLL_SECONDS = 0.05
_QUIET_SECONDS = 0.5


class _Bar:
    """One line that redraws itself, in a terminal or a notebook."""

    def __init__(self, is_asked_for: bool) -> None:
        shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        self._is_notebook = hasattr(shell, "kernel")
        is_seen = self._is_notebook or (sys.stderr is not None and sys.stderr.isatty())
        # Several threads' bars would overwrite each other.
        self._is_on = is_asked_for or (
            is_seen and threading.current_thread() is threading.main_thread()
        )
        self._start = time.monotonic()
        self._due = self._start if is_asked_for else self._start + _QUIET_SECONDS
        self._handle: Any = None
        self._is_drawn = False

    def show(self, done: float, total: float, unit: str) -> None:
        now = time.monotonic()
        if not self._is_on or (now < self._due and not (self._is_drawn and done >= total)):
            return
        self._due = now + 0.2
        share = done / total
        self._draw(f"[{'#' * int(30 * share):<30}] {share:4.0%}  {done:.4g} of {total:.4g} {unit}")
        self._is_drawn = True

    def end_line(self) -> None:
        if self._is_drawn and not self._is_notebook:
            print(file=sys.stderr)
            self._is_drawn = False

    def _draw(self, line: str) -> None:
        if not self._is_notebook:
            print(f"\r{line:<64}", end="", file=sys.stderr, flush=True)
        elif self._handle is None:
            from IPython.display import display

            self._handle = display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._handle.update({"text/plain": line}, raw=True)


def _warn(message: str) -> None:
    """Blames the first caller outside the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SurfheatWarning, stacklevel=level)


def _context_for(backend: str | None, threads: int | None) -> _core.Mailbox:
    context = _core.Mailbox()
    if backend is not None:
        if not isinstance(backend, str) or backend not in ("auto", "cuda", "cpu"):
            raise BadInput(f'backend: expected "auto", "cuda" or "cpu", not {backend!r}')
        context.backend = backend
    if threads is not None:
        if not isinstance(threads, Integral) or not 1 <= threads <= 1024:
            raise BadInput(f"threads: expected a count from 1 to 1024, not {threads!r}")
        context.threads = int(threads)
    return context


def call(
    work: Callable[[_core.Context], Outcome],
    backend: str | None = None,
    threads: int | None = None,
    progress: ProgressChoice = None,
) -> Outcome:
    """Returns what `work` does. Any exception on this thread stops it first."""
    context = _context_for(backend, threads)
    bar = _Bar(progress is True)
    future: Future[Outcome] = Future()

    def serve() -> None:
        try:
            future.set_result(work(context))
        except BaseException as failure:
            future.set_exception(failure)

    def listen() -> None:
        for is_warning, message in context.take_messages():
            if is_warning:
                bar.end_line()
                _warn(in_python_words(message))
            else:
                _logger.info("%s", in_python_words(message))
        if (news := context.take_progress()) and progress is not False:
            if callable(progress):
                progress(*news[:2])
            else:
                bar.show(*news)

    worker = threading.Thread(target=serve, name="surfheat", daemon=False)
    try:
        worker.start()
        while not wait([future], _POLL_SECONDS).done:
            listen()
        listen()
    except BaseException:
        # A run into a folder leaves a checkpoint meanwhile. A second Ctrl-C ends this wait.
        context.request_stop()
        with contextlib.suppress(RuntimeError):  # It may not have started.
            worker.join()
        raise
    finally:
        bar.end_line()
    return future.result()
