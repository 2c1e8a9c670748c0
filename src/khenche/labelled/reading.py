"""Read a labelled file, whatever its format."""

import json
from pathlib import Path

import polars as pl

from khenche.labelled import labels as L
from khenche.labelled.example import Example, Passage
from khenche.labelled.vlsp import parse_campaign_file


def read_labelled(path: Path) -> list[Example]:
    if path.suffix == ".txt":
        return parse_campaign_file(path.read_text("utf-8-sig"), path)
    if path.suffix == ".jsonl":
        examples = []
        for record in map(json.loads, path.read_bytes().splitlines()):
            text = record["text"]
            passages = tuple(
                Passage(start, min(end, len(text)), *L.parse_pair(label))
                for start, end, label in record["labels"]
            )
            pairs = tuple(dict.fromkeys(passage[2:] for passage in passages))
            examples.append(Example(text, None, pairs, passages))
        return examples
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path)
    else:
        frame = pl.read_csv(
            path, separator="\t" if path.suffix == ".tsv" else ",", infer_schema=False
        )
    frame = frame.rename(str.lower)
    text = next(name for name in ("text", "data", "review", "comment") if name in frame)
    known = {text, "class", "polarity", "label", "stars", "n_star", "rating", "others"}
    ignored = {"index", "date_time", "spamlabel", "domain", "source"}
    aspects = [name for name in frame.columns if name not in known | ignored]
    examples = []
    for row in frame.iter_rows(named=True):
        polarity = row.get("class") or row.get("polarity")
        stars = row.get("stars") or row.get("n_star") or row.get("rating")
        spam = L.parse_spam(row["label"]) if "spamlabel" in row else None
        opinions = L.parse_opinions(row["label"]) if "n_star" in row else None
        if aspects:
            opinions = tuple((a.upper(), L.parse_polarity(row[a])) for a in aspects if row[a])
        polarity = polarity and L.parse_polarity(polarity)
        examples.append(Example(row[text], polarity, opinions, (), stars and float(stars), spam))
    return examples
