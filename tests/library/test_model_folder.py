import json
import os
import pickle
import shutil
import subprocess
import sys

import pytest

from khenche import Analyzer, KhencheError
from khenche.model.manifest import check_replaceable


@pytest.fixture
def folder(analyzer, tmp_path):
    return shutil.copytree(analyzer.folder, tmp_path / "model")


def test_a_copied_folder_gives_the_same_results(analyzer, folder):
    assert Analyzer.load(str(folder)).analyze("Pin yếu") == analyzer.analyze("Pin yếu")


def test_a_folder_survives_git_on_windows_and_a_file_browser(analyzer, folder):
    for path in (folder / "manifest.json", folder / "vocabulary.txt"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (folder / ".DS_Store").write_bytes(b"\0")
    assert Analyzer.load(folder).analyze("Pin yếu") == analyzer.analyze("Pin yếu")
    check_replaceable(folder)


def test_a_worker_does_not_keep_a_replaced_model(folder):
    assert pickle.loads(pickle.dumps(Analyzer.load(folder))).manifest.name == "khenche"
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"name": "retrained"}))
    assert pickle.loads(pickle.dumps(Analyzer.load(folder))).manifest.name == "retrained"


def test_the_bundled_model_is_at_most_20_megabytes(analyzer):
    assert sum(path.stat().st_size for path in analyzer.folder.iterdir()) <= 20_000_000


@pytest.mark.parametrize(
    "name", ["manifest.json", "network-1.onnx", "vectors.npy", "vocabulary.txt"]
)
@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: b"[]", None])
def test_damage_is_named(folder, name, damage):
    path = folder / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(KhencheError, match=name):
        Analyzer.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, r"version 99.*Upgrade"),
        ({"settings": {}}, "damaged"),
        ({"domains": {"hotel": ["ROOMS"]}}, "damaged"),
        ({"crc32": {}}, "damaged"),
    ],
)
def test_an_edited_manifest_is_refused(folder, change, message):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(KhencheError, match=message):
        Analyzer.load(folder)


def test_a_mistyped_folder_is_no_download(khenche, tmp_path):
    run = khenche("analyze", "--text", "tốt", "--model", "vinai/phobert", cwd=tmp_path)
    assert run.returncode == 1
    assert "does not exist" in run.stderr
    assert "Traceback" not in run.stderr


def test_the_library_is_silent_light_and_leaves_no_file(tmp_path):
    program = (
        "import logging, sys, khenche;"
        "assert khenche.analyze('Phòng rất bẩn').polarity == 'negative';"
        "assert not logging.root.handlers;"
        "assert not {'torch', 'polars', 'sklearn', 'rich'} & set(sys.modules)"
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    environment |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []
