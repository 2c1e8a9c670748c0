"""Signals end a command by an exception, so that its half-written outputs are cleared away."""

import _thread
import signal
import sys
from types import FrameType


def exit_on_signals() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        # `nohup` has asked that one be ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _exit)


def _exit(number: int, frame: FrameType | None) -> None:
    if _makes_polars_type(frame):
        from threading import Timer

        Timer(0.001, _thread.interrupt_main, [number]).start()
        return
    # A polars query raises KeyboardInterrupt too. Its unwinding would print this second exception.
    sys.unraisablehook = lambda _: None
    sys.exit(128 + number)


def _makes_polars_type(frame: FrameType | None) -> bool:
    """Polars' Rust code calls these Python classes, and panics if they raise."""
    while frame and not frame.f_globals.get("__name__", "").startswith("polars.datatypes"):
        frame = frame.f_back
    return frame is not None
