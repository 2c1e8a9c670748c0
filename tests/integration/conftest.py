import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
import pytest

from khenche.model.manifest import BUNDLED, MANIFEST


@pytest.fixture(scope="session")
def reviews():
    """Invented reviews, with the kinds of text that offsets and nulls go wrong on."""
    return [
        "Phòng sạch nhưng lễ tân khó chịu.",
        None,
        "😍😍 Bún bò rất ngon, phục vụ chậm",
        "",
        "Pin tụt nhanh quá,\nmàn hình đẹp",
        "   ",
        "Pho\u0300ng ra\u0302\u0301t ba\u0302\u0309n",
        "giao hang nhanh, dong goi can than",
    ]


@pytest.fixture(scope="session")
def expected(analyzer):
    """What the library gives on one machine, as plain records."""

    def records(texts, *, domain="auto", model=analyzer):
        return [result.to_dict() for result in model.analyze_many(texts, domain=domain)]

    return records


@pytest.fixture(scope="session")
def own_model():
    """Save a model that can be told from any other: its aspects start with `mark`."""

    def save(folder, mark):
        shutil.copytree(BUNDLED, folder, dirs_exist_ok=True)
        manifest = json.loads((folder / MANIFEST).read_bytes())
        for aspects in manifest["domains"].values():
            aspects[:] = [mark + aspect for aspect in aspects]
        typed = {f"{mark}SERVICE#GENERAL": "Lễ tân 24h"}
        (folder / MANIFEST).write_text(json.dumps(manifest | {"name": mark, "aspect_names": typed}))
        return folder

    return save


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def long_file(tmp_path_factory):
    """A long job, for tests that stop it."""
    path = tmp_path_factory.mktemp("long") / "long.csv"
    rows = (f"Phòng {n} bẩn và ồn nhưng gần biển\n" for n in range(200_000))
    path.write_text("review\n" + "".join(rows), "utf-8")
    return path


@dataclass
class Server:
    process: subprocess.Popen
    client: httpx.Client
    url: str
    port: int
    scratch: Path

    def metric(self, name):
        return float(re.search(f"\n{re.escape(name)} (.*)", self.client.get("/metrics").text)[1])

    def jobs(self):
        return psutil.Process(self.process.pid).children()


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Run the real `khenche serve` on a free loopback port."""

    @contextmanager
    def start(*arguments, key="", scratch=None):
        scratch = scratch or tmp_path_factory.mktemp("server")
        with subprocess.Popen(
            [sys.executable, "-m", "khenche", "serve", "--port", "0", *map(str, arguments)],
            env=os.environ | {"KHENCHE_API_KEY": key, "TMPDIR": str(scratch)},
            cwd=scratch,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # nohup ignores it.
        ) as process:
            try:
                greeting = process.stdout.readline()
                address = re.search(r"http://127\.0\.0\.1:(\d+)", greeting)
                assert address, greeting + process.stdout.read()
                with httpx.Client(base_url=address[0], timeout=120, trust_env=False) as client:
                    yield Server(process, client, address[0], int(address[1]), scratch)
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def server(serving):
    with serving() as running:
        yield running
