"""Measures topics, named topics and alerts: python -m benchmarks.topics DATA_FOLDER

Add --dev for the sets that were tuned on, and --bertopic (with `bertopic` installed) to measure
BERTopic on the same planted files.
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import TypeVar

import polars as pl

from khenche import Analyzer
from khenche.labelled.reading import read_labelled
from khenche.text import fold
from khenche.topics import EVIDENCE, find_alerts, group_remarks, parse_topic_list, remark_frame
from khenche.topics.thesaurus import load_thesaurus

PLANTED = Path(__file__).with_name("planted")
REVIEWS = 900  # in each real file
ABOUT_AN_APP = r"(?i)\b(app?|ứng dụng|ung dung|game|phần mềm|cập nhật|tài khoản|đăng nhập|tải)\b"
BERTOPIC_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Analyse = Callable[[list[str], str], pl.DataFrame]  # texts and a domain to remarks
Row = tuple[str, str, str, str]  # the measure, the file, its figure and what to compare it with
Value = TypeVar("Value")


def sections(name: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in (PLANTED / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = found[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return found


def real_file(data: Path, name: str) -> tuple[list[str], str]:
    """Its reviews and their domain."""
    if name == "apps":
        return pl.read_csv(data / "apps/reviews.csv")["text"].to_list(), "general"
    source, domain = ("foody", "restaurant") if name == "food" else ("agoda-traveloka", "hotel")
    texts = pl.read_parquet(data / "corpus/reviews.parquet").filter(source=source)["text"]
    return random.Random(0).sample(texts.to_list(), REVIEWS), domain


def plant(real: list[str], lines: list[str]) -> tuple[list[str], dict[str, set[int]]]:
    """Drops the reviews that already raise a problem, and ends others with one of its wordings."""
    heads = dict(line.split(": ", 1) for line in lines[::2])
    texts = [text for text in real if not re.search("|".join(heads.values()), fold(text))]
    rows = iter(random.Random(0).sample(range(len(texts)), len(texts)))
    planted: dict[str, set[int]] = {name: set() for name in heads}
    for name, wordings in zip(heads, lines[1::2], strict=True):
        for wording, row in zip(wordings.split(" | "), rows, strict=False):
            texts[row] = f"{texts[row].rstrip('. ')}. {wording}"
            planted[name].add(row)
    return texts, planted


def f1(found: Iterable[int], wanted: set[int]) -> float:
    found = set(found)
    return 200 * len(found & wanted) / (len(found) + len(wanted))


def best_f1(groups: list[Iterable[int]], planted: dict[str, set[int]]) -> float:
    return mean(max((f1(one, rows) for one in groups), default=0) for rows in planted.values())


def bertopic_groups(rows: list[int], texts: list[str]) -> list[Iterable[int]]:
    from bertopic import BERTopic
    from umap import UMAP

    # Its own defaults, but seeded, and with topics small enough for ten reviews to make one.
    umap = UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=0)
    model = BERTopic(embedding_model=BERTOPIC_MODEL, umap_model=umap, min_topic_size=5)
    labels = model.fit_transform(texts)[0]
    return [
        {row for row, own in zip(rows, labels, strict=True) if own == label}
        for label in set(labels) - {-1}
    ]


def planted_problems(data: Path, analyse: Analyse, part: str, bertopic: bool) -> Iterator[Row]:
    for name, lines in sections(f"{part}.txt").items():
        real, domain = real_file(data, name)
        texts, planted = plant(real, lines)
        remarks = analyse(texts, domain)
        scores = []
        for subjects in (True, False):
            topics = group_remarks(remarks, thesaurus=load_thesaurus(subjects))
            scores.append(best_f1([one.rows for one in topics if one.kind == "complaint"], planted))
        beside = f"{scores[1]:.0f} without the thesaurus's subjects"
        if bertopic:
            complaints = remarks.filter(kind="complaint").select("row", EVIDENCE)
            groups, theirs = timed(bertopic_groups, *map(list, complaints))
            seconds = f"{theirs:.1f} CPU seconds against {timed(group_remarks, remarks)[1]:.2f}"
            beside += f"; BERTopic {best_f1(groups, planted):.0f}, in {seconds}"
        yield "Planted problems, F1", f"{name}, {len(planted)} problems", f"{scores[0]:.0f}", beside


def timed(function: Callable[..., Value], *arguments: object) -> tuple[Value, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def complaints_file(data: Path, name: str) -> list[str]:
    """Reviews of apps or a bank: the negative ones, where the file says which those are."""
    if name == "games":
        texts = pl.read_parquet(data / "corpus/reviews.parquet").filter(source="viocd")["text"]
        return texts.filter(texts.str.contains(ABOUT_AN_APP)).to_list()
    file, label = ("apps/reviews", "polarity") if name == "apps" else ("bank/comments", "label")
    negative = pl.col(label).str.contains("(?i)negative")
    return pl.read_csv(data / f"{file}.csv").filter(negative)["text"].to_list()


def real_problems(data: Path, analyse: Analyse, part: str) -> Iterator[Row]:
    """A problem is matched if one of the 20 largest complaint topics has an F1 of 50 with it."""
    for heading, lines in sections("problems.txt").items():
        if not heading.startswith(part):
            continue
        texts = complaints_file(data, name := heading.split()[1])
        topics = group_remarks(analyse(texts, "general"))
        largest: list[Iterable[int]] = [one.rows for one in topics if one.kind == "complaint"][:20]
        folded, matched = list(map(fold, texts)), 0
        for problem, pattern in (line.split(": ") for line in lines):
            rows = {row for row, text in enumerate(folded) if re.search(pattern, text)}
            matched += best_f1(largest, {problem: rows}) >= 50
        file = f"{name}, {len(texts)} reviews"
        yield "Real problems matched", file, f"{matched} of {len(lines)}", ""


def named_topics(data: Path, analyse: Analyse, part: str) -> Iterator[Row]:
    """A topic's name is an aspect of a labelled file, which is analysed as of no known field."""
    for heading, lines in sections("named.txt").items():
        if not heading.startswith(part):
            continue
        path, named = heading.split()[1], parse_topic_list("\n".join(lines))
        examples = read_labelled(data / path)[: 2 * REVIEWS]
        texts = [example.text for example in examples]
        # An aspect's name would be one more phrase, so the topics go by other names.
        unnamed = {f"topic{place}": phrases for place, phrases in enumerate(named.values())}
        topics = group_remarks(analyse(texts, "general"), unnamed, discover=False)
        folded, searched, found = [f" {fold(text)} " for text in texts], [], []
        for name, (key, phrases) in zip(named, unnamed.items(), strict=True):
            wanted = {
                row
                for row, example in enumerate(examples)
                if any(aspect.startswith(name) for aspect, _ in example.opinions or ())
            }
            keywords = [f" {fold(phrase)} " for phrase in phrases]
            hits = (row for row, text in enumerate(folded) if any(one in text for one in keywords))
            searched.append(f1(hits, wanted))
            found.append(f1((row for one in topics if one.name == key for row in one.rows), wanted))
        file, beside = f"{Path(path).parent}, {len(named)} topics", f"{mean(searched):.0f}"
        yield "Named topics, F1", file, f"{mean(found):.0f}", f"{beside} by keyword search"


def alerts(data: Path, analyse: Analyse, part: str) -> Iterator[Row]:
    incidents = sections("incidents.txt")
    for name, (texts, domain) in {
        "grave incidents": (incidents[part], "general"),
        "harmless look-alikes": (incidents["harmless"], "general"),
        "real hotel reviews": real_file(data, "hotel"),
    }.items():
        found = find_alerts(pl.Series(texts), analyse(texts, domain))
        alerted = {row for alert in found for row in alert.rows}
        yield "Alerted", name, f"{len(alerted)} of {len(texts)}", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--bertopic", action="store_true")
    options = parser.parse_args()
    analyzer, part = Analyzer.load(options.model), "dev" if options.dev else "held-out"

    def analyse(texts: list[str], domain: str) -> pl.DataFrame:
        return remark_frame(analyzer.analyze_many(texts, domain=domain))

    print("| Measure | File | khenche | Beside it |\n|---|---|--:|---|")
    for row in chain(
        planted_problems(options.data, analyse, part, options.bertopic),
        real_problems(options.data, analyse, part),
        named_topics(options.data, analyse, part),
        alerts(options.data, analyse, part),
    ):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
