"""Time one system on a file of reviews, once it is loaded: `python -m benchmarks.systems`."""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from khenche import Analyzer
from khenche.text import words

Reader = Callable[[Sequence[str]], Any]
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def library(_: Path) -> Reader:
    return Analyzer.load().analyze_many


def saved_model(folder: Path) -> Reader:
    return Analyzer.load(folder).analyze_many


def xlmr(_: Path, *, int8: bool = False) -> Reader:
    """The encoder alone, as fast as it goes: no heads, and texts cut at PhoBERT's 256 tokens."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(CORES)
    tokenizer: Any = AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
    model = AutoModel.from_pretrained("FacebookAI/xlm-roberta-base").eval()
    if int8:
        model = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)

    @torch.inference_mode()
    def read(texts: Sequence[str]) -> None:
        rows = sorted(tokenizer(list(texts), truncation=True, max_length=256)["input_ids"], key=len)
        for start in range(0, len(rows), 8):
            model(**tokenizer.pad({"input_ids": rows[start : start + 8]}, return_tensors="pt"))

    return read


def xlmr_int8(data: Path) -> Reader:
    return xlmr(data, int8=True)


def fasttext(data: Path) -> Reader:
    import fasttext

    with tempfile.TemporaryDirectory() as scratch:
        lines = (f"__label__{label} {' '.join(words(text))}\n" for text, label in _comments(data))
        (path := Path(scratch, "train.txt")).write_text("".join(lines), "utf-8")
        model = fasttext.train_supervised(
            str(path), epoch=25, lr=0.5, wordNgrams=2, bucket=200_000, thread=1, verbose=0
        )

    def read(texts: Sequence[str]) -> list[str]:
        labels, _ = model.predict([" ".join(words(text)) for text in texts])
        return [label.removeprefix("__label__") for [label] in labels]

    return read


def underthesea(data: Path) -> Reader:
    from underthesea_core import TextClassifier

    model = TextClassifier()
    model.fit(*map(list, zip(*_comments(data), strict=True)))
    return lambda texts: model.predict_batch(list(texts))


def spark(_: Path) -> Reader:
    from pyspark.sql import SparkSession

    from khenche.spark import analyze

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
    session = SparkSession.builder.master(f"local[{CORES}]").config(map=settings).getOrCreate()

    def read(texts: Sequence[str]) -> None:
        import pyarrow

        frame = session.createDataFrame(pyarrow.table({"text": texts})).repartition(CORES)
        analyze(frame, "text").write.format("noop").mode("overwrite").save()

    return read


def _comments(data: Path, part: str = "train") -> list[tuple[str, Any]]:
    from khenche.labelled.reading import read_labelled

    comments = read_labelled(data / f"vlsp2016/{part}.tsv")
    random.Random(0).shuffle(comments)  # The file is sorted by class, which ruins online learners.
    return [(each.text, each.polarity) for each in comments]


def _seconds(read: Reader, texts: Sequence[str]) -> float:
    started = time.perf_counter()
    read(texts)
    return time.perf_counter() - started


def main(system: str, how: str, reviews: str, folder: str) -> dict[str, float]:
    texts = json.loads(Path(reviews).read_bytes())
    read = globals()[system](Path(folder))
    read([f"Câu thứ {number} chỉ để khởi động." for number in range(16)])
    if how == "each":
        return {"seconds": statistics.median(_seconds(read, [text]) for text in texts)}
    measures = {"seconds": _seconds(read, texts)}
    if how == "scored":
        from khenche.scoring.polarity import score_polarity

        comments, gold = zip(*_comments(Path(folder), "test"), strict=True)
        measures["average_f1"] = score_polarity(gold, read(comments)).average_f1
    return measures


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
