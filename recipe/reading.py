"""A reader for each layout of sources.toml. No test file is opened here or anywhere in training."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import cast

import polars as pl

from khenche.domains import DOMAINS
from khenche.labelled.example import Example, Passage
from khenche.labelled.reading import read_labelled
from khenche.labelled.splitting import fingerprint
from khenche.schema import GENERAL, POLARITIES, Polarity
from khenche.text import words
from recipe.sources import Mark, Review, Source

CHAT_SPELLINGS = "spelling/pairs.csv"
_SIGNS = "+-=?"  # in the order of KINDS
_VERDICTS: dict[str, Polarity] = {"P": "positive", "N": "negative", "U": "neutral", "S": "neutral"}
_SHOP_WORDS = re.compile(r"shop|hàng|sản phẩm|\bsp\b|\bpin\b|máy|vải|size")


def read_labels(path: Path, source: Source) -> Iterator[Review]:
    known = DOMAINS[source.domain]
    for example in read_labelled(path):
        if example.opinions is not None:  # Skincare has opinions on no aspect.
            example = replace(example, opinions=tuple(p for p in example.opinions if p[0] in known))
        yield Review(source.domain, example)


def read_phone(path: Path, source: Source) -> Iterator[Review]:
    """UIT-ViSFD's labels, with UIT-ViSD4SA's passages where it has the same review."""
    spans = path.with_name(f"{path.stem}-spans.jsonl")
    marked = {fingerprint(e.text): e for e in (read_labelled(spans) if spans.exists() else ())}
    for example in read_labelled(path):
        twin = marked.get(fingerprint(example.text), example)
        yield Review(source.domain, replace(example, text=twin.text, passages=twin.passages))


def read_spam(path: Path, source: Source) -> Iterator[Review]:
    """Kind 3 is no review. Kind 2 speaks only of the seller, and kind 1 is mostly honest."""
    for text, kind in pl.read_csv(path).select("Comment", "SpamLabel").drop_nulls().iter_rows():
        yield Review(source.domain, Example(text, spam=None if kind == 1 else kind == 3))


def read_targets(path: Path, source: Source) -> Iterator[Review]:
    return (Review(source.domain, Example(e.text), targets=e.passages) for e in read_labelled(path))


def read_passages(path: Path, source: Source) -> Iterator[Review]:
    """Only where each passage lies and its polarity: the aspects are not the domain's."""
    for example in read_labelled(path):
        passages = tuple(passage._replace(aspect="") for passage in example.passages)
        yield Review(source.domain, Example(example.text, passages=passages))


def read_bank(path: Path, source: Source) -> Iterator[Review]:
    """Greetings count as praise there, so only the complaints keep their label."""
    for text, label in pl.read_csv(path).select("text", "label").drop_nulls().iter_rows():
        blames = set(re.findall(r"#(\w+)", label)) == {"NEGATIVE"}
        yield Review(source.domain, Example(text, "negative" if blames else None))


def read_sides(path: Path, source: Source) -> Iterator[Review]:
    """The text is in the first column and a label from stars in the last, unsure if neutral."""
    for text, *_, label in pl.read_csv(path, infer_schema=False).iter_rows():
        side = label if label in ("positive", "negative") else None
        yield Review(source.domain, Example(text or "", side))


def read_news(path: Path, source: Source) -> Iterator[Review]:
    return (Review(source.domain, Example(text)) for text in pl.read_parquet(path)["text"])


def read_corpus(path: Path, source: Source) -> Iterator[Review]:
    rows = pl.read_parquet(path).filter(source=source.name)
    for text, stars, polarity in rows.select("text", "stars", "polarity").iter_rows():
        # UIT-ViOCD mixes reviews of apps and of goods, and the copy does not say which is which.
        of_goods = source.name == "viocd" and _SHOP_WORDS.search(text)
        yield Review("shop" if of_goods else source.domain, Example(text, polarity, rating=stars))


def read_invented(path: Path, source: Source) -> Iterator[Review]:
    """Each `[domain | polarity | opinions]` header labels the lines below it."""
    for block in re.split(r"^\[(?=\w+ \|)", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        header, *lines = filter(None, block.splitlines())
        domain, verdict, pairs = map(str.strip, header.rstrip("]").split("|"))
        polarity = cast(Polarity, verdict)
        opinions = tuple(re.findall(r"([^;=]+)=(\w+)", pairs)) if pairs else None
        # A line of the dictionary, or one with an aspect, is a single passage.
        whole = [("", polarity)] if domain == "any" and opinions is None else opinions or ()
        for line in lines:
            passages = tuple(Passage(0, len(line), *pair) for pair in whole)
            example = Example(line, polarity, opinions, passages)
            remarks = () if opinions == () else None
            yield Review(domain if domain in DOMAINS else GENERAL, example, remarks)


def read_invented_remarks(path: Path, source: Source) -> Iterator[Review]:
    return map(parse_marked, path.read_text("utf-8").splitlines())


def parse_marked(line: str) -> Review:
    """A line such as `hotel N {-[máy lạnh] hỏng}`: a domain, a verdict, and the marked text."""
    domain, verdict, marked = line.replace("\\n", "\n").split(" ", 2)
    text, marks = "", []
    for number, part in enumerate(re.split(r"[{}]", marked)):
        start, plain = len(text), re.sub(r"[\[\]]", "", part[number % 2 :])
        if number % 2:
            found = re.search(r"\[.*?\]", part[1:])
            target = (start + found.start(), start + found.end() - 2) if found else None
            marks.append(Mark(start, start + len(plain), _SIGNS.index(part[0]), target))
        text += plain
    return Review(domain, _with_verdict(text, verdict), tuple(marks))


def read_marked(review: Review, verdict: str, *remarks: str) -> Review:
    """Each remark is like `-0-13@0-8`: a sign, the passage's offsets and its target's.

    A `G` after the verdict moves the review to the general domain.
    """
    marks = []
    for remark in remarks:
        start, end, *target = map(int, re.findall(r"\d+", remark))
        span = (target[0], target[1]) if target else None
        marks.append(Mark(start, end, _SIGNS.index(remark[0]), span))
    domain = GENERAL if verdict.endswith("G") else review.domain
    return Review(domain, _with_verdict(review.example.text, verdict[0]), tuple(marks))


def read_marked_aspects(review: Review, span: str, *labels: str) -> Review:
    """The offsets of a sentence, and its opinions, such as `+FOOD#QUALITY`."""
    start, end = map(int, span.split("-"))
    opinions = tuple((label[1:], POLARITIES[_SIGNS.index(label[0])]) for label in labels)
    return Review(review.domain, Example(review.example.text[start:end], opinions=opinions))


def read_marked_verdict(review: Review, verdict: str) -> Review:
    return Review(review.domain, _with_verdict(review.example.text, verdict))


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read_chat_spellings(path: Path) -> list[tuple[str, str]]:
    """ViLexNorm's standard words with their chat spellings, the commonest first."""
    counts: Counter[tuple[str, str]] = Counter()
    for pair in pl.read_csv(path).drop_nulls().iter_rows():
        chat, standard = map(words, pair)
        for change, a, b, c, d in SequenceMatcher(None, standard, chat).get_opcodes():
            if change == "replace" and b - a == d - c:
                counts.update(zip(standard[a:b], chat[c:d], strict=True))
    return [pair for pair, count in counts.most_common() if count >= 3]


def _with_verdict(text: str, verdict: str) -> Example:
    return Example(text, _VERDICTS[verdict], spam=verdict == "S")


READERS = {
    "labelled": read_labels,
    "phone": read_phone,
    "spam": read_spam,
    "targets": read_targets,
    "passages": read_passages,
    "bank": read_bank,
    "sides": read_sides,
    "news": read_news,
    "corpus": read_corpus,
    "invented": read_invented,
    "invented remarks": read_invented_remarks,
}
# Model-made labels for other sources' reviews. A line has the review's `text_hash`, and then these
# readers' arguments.
MARK_READERS: dict[str, Callable[..., Review]] = {
    "marked": read_marked,
    "marked aspects": read_marked_aspects,
    "marked verdicts": read_marked_verdict,
}
