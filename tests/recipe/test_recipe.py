"""The whole recipe, on a few invented reviews and a tiny random transformer."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from khenche import Analyzer

THINGS = {"Phòng": "ROOMS#GENERAL", "Nhân viên": "SERVICE#GENERAL", "Vị trí": "LOCATION#GENERAL"}
VERDICTS = {"rất tốt": ("positive", 1), "quá tệ": ("negative", -1), "bình thường": ("neutral", 0)}
REVIEWS = [
    (f"{thing} {verdict} trong lần thứ {visit}.", aspect, *labels)
    for thing, aspect in THINGS.items()
    for verdict, labels in VERDICTS.items()
    for visit in range(6)
]


@pytest.fixture
def folder(tmp_path):
    """A copy of the recipe with few invented lines, two sources of the many, and a transformer."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    shutil.copytree(Path(__file__).parents[2] / "recipe", tmp_path / "recipe")
    for path in (tmp_path / "recipe/invented").glob("*.txt"):
        lines = path.read_text("utf-8").splitlines(keepends=True)
        headings = [number for number, line in enumerate(lines) if line.startswith(("[", "# "))]
        numbers = {*range(0, len(lines), 60), *headings, *(number + 1 for number in headings)}
        kept = [line for number, line in enumerate(lines) if number in numbers]
        path.write_text("".join(kept), "utf-8")

    (tmp_path / "data/vlsp2016").mkdir(parents=True)
    rows = "".join(f"{number}\t{text}\n" for text, _, _, number in REVIEWS)
    (tmp_path / "data/vlsp2016/train.tsv").write_text(f"Class\tData\n{rows}", "utf-8")
    (tmp_path / "data/vlsp2018/hotel").mkdir(parents=True)
    for name, part in (("train", REVIEWS[::2]), ("dev", REVIEWS[1::2])):
        blocks = (f"#{n}\n{r[0]}\n{{{r[1]}, {r[2]}}}\n\n" for n, r in enumerate(part, 1))
        (tmp_path / f"data/vlsp2018/hotel/{name}.txt").write_text("".join(blocks), "utf-8")

    words = ["?", *sorted({word for review in REVIEWS for word in review[0].lower().split()})]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="?", mask_token="?")
    wrapped.save_pretrained(tmp_path / "teacher")
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(tmp_path / "teacher")
    return tmp_path


def run_recipe(folder):
    """The stages that it made."""
    options = ["data", "work", "-o", "model", "--teacher", "teacher", "--most-epochs", "1"]
    command = [sys.executable, "-m", "recipe", *options]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    made = (line.split()[-1] for line in run.stderr.splitlines() if " making " in line)
    return {name.rsplit("-", 1)[0] for name in made}


def test_it_runs_on_the_sources_present_and_remakes_only_what_changed(folder):
    assert {"pretrained-deep", "hotel-small", "student", "expert-hotel"} <= run_recipe(folder)
    trained_on = json.loads((folder / "model/manifest.json").read_bytes())["trained_on"]
    assert "vlsp2018/hotel" in trained_on and "beauty" not in trained_on
    result = Analyzer.load(folder / "model").analyze("Phòng rất tốt", domain="hotel")
    assert result.polarity and result.spam_probability is not None

    settings = folder / "recipe/settings.py"
    settings.write_text(f"{settings.read_text('utf-8')}\nEXPERT = EXPERT._replace(dropout=0.5)\n")
    assert {name.split("-")[0] for name in run_recipe(folder)} == {"expert"}
