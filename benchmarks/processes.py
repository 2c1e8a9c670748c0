"""Run a command in a process of its own, and measure its time and memory."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(*command: object, cores: int | None = None) -> Run:
    """Memory is the peak of the whole process tree, sampled twenty times a second."""
    me = psutil.Process()
    allowed = me.cpu_affinity() if cores else None
    if allowed:  # A child inherits this.
        me.cpu_affinity(allowed[:cores])
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    if allowed:
        me.cpu_affinity(allowed)
    sizes, finished = [0], threading.Event()

    def watch() -> None:
        while not finished.wait(0.05):
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                sizes.append(sum(p.memory_info().rss for p in [root, *root.children(True)]))

    threading.Thread(target=watch, daemon=True).start()
    output, notes = process.communicate()
    seconds = time.perf_counter() - started
    finished.set()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{notes[-2000:]}")
    return Run(seconds, max(sizes) / 1e6, output)


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
