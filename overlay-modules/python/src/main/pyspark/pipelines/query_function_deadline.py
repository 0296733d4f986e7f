"""Stops a query function that takes too long, without moving it to another thread."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

_REPEAT_SECONDS = 0.1
_SOONEST_SECONDS = 1e-6


class DeadlineExceeded(BaseException):
    """Raised inside the function. Like KeyboardInterrupt, it passes ``except Exception``."""


def call_with_deadline(function: Callable[[], object], seconds: float) -> object:
    """Returns the function's result, or raises :class:`DeadlineExceeded`.

    Only the main thread of a POSIX process can be interrupted. Elsewhere this is a plain call.
    """
    if threading.current_thread() is not threading.main_thread() or sys.platform == "win32":
        return function()

    raised: list[DeadlineExceeded] = []

    def interrupt(number: int, frame: FrameType | None) -> None:
        frames = _frames_of_function(frame)
        if frames:
            if raised:
                _raise_again_in_handlers(frames)
            raised.append(DeadlineExceeded())
            raise raised[-1]

    started = time.monotonic()
    tracer = sys.gettrace()
    outer_handler = signal.signal(signal.SIGALRM, interrupt)
    outer_delay, outer_interval = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
    try:
        result = _enter(function)
    except Exception:
        if not raised:
            raise
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, outer_handler or signal.SIG_DFL)
        if outer_delay:
            left = max(outer_delay - (time.monotonic() - started), _SOONEST_SECONDS)
            signal.setitimer(signal.ITIMER_REAL, left, outer_interval)
        if raised:
            sys.settrace(tracer)
    if raised:
        raise raised[0]
    return result


def _enter(function: Callable[[], object]) -> object:
    return function()


def _frames_of_function(frame: FrameType | None) -> list[FrameType]:
    """The frames above :func:`_enter`, so none once the function has ended."""
    frames: list[FrameType] = []
    for caller, _ in traceback.walk_stack(frame):
        if caller.f_code is _enter.__code__:
            return frames
        frames.append(caller)
    return []


def _raise_again_in_handlers(frames: list[FrameType]) -> None:
    """Ends a loop around a bare ``except``, by raising on the first line of that clause."""

    def raise_on_next_line(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise DeadlineExceeded()
        return raise_on_next_line

    sys.settrace(lambda frame, event, argument: None)
    for frame in frames:
        frame.f_trace = raise_on_next_line
