import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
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
        (folder / MANIFEST).write_text(json.dumps(manifest | {"name": mark}))
        return folder

    return save


@dataclass
class Server:
    process: subprocess.Popen
    client: httpx.Client
    url: str
    port: int
    scratch: Path


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Run the real `khenche serve` on a free loopback port."""

    @contextmanager
    def start(*arguments, key=""):
        scratch = tmp_path_factory.mktemp("server")
        with subprocess.Popen(
            [sys.executable, "-m", "khenche", "serve", "--port", "0", *map(str, arguments)],
            env=os.environ | {"KHENCHE_API_KEY": key, "TMPDIR": str(scratch)},
            cwd=scratch,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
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
