"""Read the public sets and the invented sentences, and set the held-out reviews apart.

No test file is opened here or anywhere else in training.
"""

import re
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import cast

import polars as pl

from khenche.domains import DOMAINS
from khenche.labelled.example import Example
from khenche.labelled.reading import read_labelled
from khenche.labelled.splitting import fingerprint, split_examples
from khenche.schema import GENERAL, Polarity
from khenche.text import is_blank, words
from recipe.sources import Review

INVENTED = Path(__file__).parent / "invented"
_SETS = {
    "uit-hotel": ("hotel", "txt"),
    "uit-restaurant": ("restaurant", "txt"),
    "traveloka-hotel": ("hotel", "csv"),
    "beauty": ("beauty", "csv"),
    "shop": ("shop", "csv"),
}
# UIT-ViOCD mixes app reviews with shop reviews, and the copy does not say which is which.
_APP_WORDS = re.compile(r"ứng dụng|\bapp\b|game|trò chơi|cập nhật|đăng nhập|tài khoản")
_SHOP_WORDS = re.compile(r"shop|hàng|sản phẩm|pin|máy")
_STOCK_PHRASE = 5  # Many people write the same five words; a longer match is a copy.


def read_reviews(data: Path) -> tuple[list[Review], list[Review]]:
    """The training reviews and the held-out ones."""
    train: list[Review] = []
    held_out: list[Review] = []

    def add(source: str, domain: str | None, *parts: list[Example]) -> None:
        for reviews, examples in zip((train, held_out), parts, strict=False):
            reviews += [Review(source, domain, e) for e in examples if not is_blank(e.text)]

    add("vlsp2016", None, *split_examples(read_labelled(data / "vlsp2016/train.tsv"), (9, 1)))
    for domain in ("hotel", "restaurant"):
        source = f"vlsp2018/{domain}"
        more, dev = split_examples(read_labelled(data / source / "dev.txt"), (3, 1))
        add(source, domain, read_labelled(data / source / "train.txt") + more, dev)
    parts = ("train", "dev")
    for source, (domain, suffix) in _SETS.items():
        add(source, domain, *(read_labelled(data / source / f"{part}.{suffix}") for part in parts))
    add("uit-phone", "phone", *(_read_phone(data / "uit-phone", part) for part in parts))
    for_spam = (read_labelled(data / f"spam/{part}.csv") for part in parts)
    add("spam", None, *([Example(e.text, spam=e.spam) for e in part] for part in for_spam))
    labelled = {fingerprint(review.example.text) for review in train}

    for (source, field), examples in _read_corpus(data).items():
        examples = [example for example in examples if not _is_copy(example, labelled)]
        starred = any(example.rating for example in examples)
        add(source, field, *(split_examples(examples, (94, 6)) if starred else [examples]))
    for (source, field), examples in _read_invented().items():
        add(source, field, *split_examples(examples, (9, 1)))
    unseen = {fingerprint(review.example.text) for review in held_out}
    return [review for review in train if not _is_copy(review.example, unseen)], held_out


def read_chat_spellings(data: Path) -> list[tuple[str, str]]:
    """Standard words with their chat spellings, the commonest first."""
    counts: Counter[tuple[str, str]] = Counter()
    for pair in pl.read_csv(data / "spelling/pairs.csv").drop_nulls().iter_rows():
        chat, standard = map(words, pair)
        for change, a, b, c, d in SequenceMatcher(None, standard, chat).get_opcodes():
            if change == "replace" and b - a == d - c:
                counts.update(zip(standard[a:b], chat[c:d], strict=True))
    return [pair for pair, count in counts.most_common() if count >= 3]


def _is_copy(example: Example, others: set[str]) -> bool:
    key = fingerprint(example.text)
    return key.count(" ") >= _STOCK_PHRASE and key in others


def _read_phone(folder: Path, part: str) -> list[Example]:
    """UIT-ViSFD's labels, with UIT-ViSD4SA's passages where it has the same review."""
    marked = {fingerprint(e.text): e for e in read_labelled(folder / f"{part}-spans.jsonl")}
    examples = []
    for example in read_labelled(folder / f"{part}.csv"):
        twin = marked.get(fingerprint(example.text), example)
        examples.append(replace(example, text=twin.text, passages=twin.passages))
    return examples


def _read_corpus(data: Path) -> dict[tuple[str, str | None], list[Example]]:
    groups: dict[tuple[str, str | None], list[Example]] = {}
    corpus = pl.read_parquet(data / "corpus/reviews.parquet")
    columns = corpus.select("text", "source", "domain", "stars", "polarity")
    for text, source, domain, stars, polarity in columns.iter_rows():
        if domain == "social" or (
            domain == "mixed" and _APP_WORDS.search(text) and not _SHOP_WORDS.search(text)
        ):
            domain = GENERAL
        key = (source, domain if domain in DOMAINS else None)
        groups.setdefault(key, []).append(Example(text, polarity, rating=stars))
    return groups


def _read_invented() -> dict[tuple[str, str | None], list[Example]]:
    """Each `[domain | polarity | opinions]` header labels the lines below it."""
    groups: dict[tuple[str, str | None], list[Example]] = {}
    for path in sorted(INVENTED.glob("*.txt")):
        source = "invented/" + ("aspects" if path.stem in DOMAINS else path.stem)
        for block in re.split(r"^\[(?=\w+ \|)", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
            header, *lines = filter(None, block.splitlines())
            domain, polarity, pairs = map(str.strip, header.rstrip("]").split("|"))
            opinions = tuple(re.findall(r"([^;=]+)=(\w+)", pairs)) if pairs else None
            group = groups.setdefault((source, domain if domain in DOMAINS else GENERAL), [])
            group += [Example(line, cast(Polarity, polarity), opinions) for line in lines]
    return groups
