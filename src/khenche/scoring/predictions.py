"""Read a prediction file, and line it up with the gold file."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from khenche.domains import DOMAINS
from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.labelled.reading import LabelledFile, read_file
from khenche.labelled.rows import LabelledRow
from khenche.labelled.splitting import fingerprint
from khenche.schema import Opinion, Result, passages_as_remarks
from khenche.tables.cells import is_empty
from khenche.tables.labels import parse_aspect
from khenche.tables.results.fields import as_results, read_field
from khenche.text import is_blank, strip_accents

_ESTIMATES = ("confidence", "predicted_rating", "spam_probability")


@dataclass(frozen=True)
class Predictions:
    results: list[Result]
    """One for each of the gold file's reviews, blank ones too."""
    has_aspects: bool
    notes: list[str]


def read_predictions(path: Path, gold: LabelledFile, aspects: Collection[str]) -> Predictions:
    """Read any labelled format or `analyze` output. `aspects` are the ones that it may name."""
    file = read_file(path, predictions=True)
    results = _results(file)
    has_aspects = any(row.example.opinions is not None for row in file.rows)
    if aspects:
        # A gold column can name an aspect that no review has.
        unused = [name for name, column in gold.others.items() if is_empty(column).all()]
        _check_aspects(file, results, {*aspects, *map(parse_aspect, unused)})
    aligned = _aligned(path, results, gold)
    notes = file.notes + _compare_texts(path, aligned, gold)
    unanswered = [
        number
        for number, (review, result) in enumerate(zip(gold.rows, aligned, strict=True), 1)
        if review.example.polarity and not result.polarity and not is_blank(review.example.text)
    ]
    if unanswered and any(result.polarity for result in results):
        notes.append(f"{path}: no polarity in {_records(unanswered)}. That counts as wrong.")
    return Predictions(aligned, has_aspects, notes)


def _results(file: LabelledFile) -> list[Result]:
    if read := file.results:
        return list(as_results(read.results, (row.example.text for row in file.rows)))
    estimates = {
        field: read_field(field, file.others[field], file.place).to_list()
        for field in _ESTIMATES
        if field in file.others
    }
    return [
        replace(
            _plain_result(row), **{name: cells[row.number] for name, cells in estimates.items()}
        )
        for row in file.rows
    ]


def _plain_result(row: LabelledRow) -> Result:
    example = row.example
    opinions = tuple(row.details or (Opinion(*pair) for pair in example.opinions or ()))
    spam = None if example.spam is None else float(example.spam)
    remarks = passages_as_remarks(opinions)
    return Result(example.text, example.polarity, None, "", opinions, example.rating, spam, remarks)


def _check_aspects(file: LabelledFile, results: Sequence[Result], known: Collection[str]) -> None:
    for row, result in zip(file.rows, results, strict=True):
        # A review that `analyze` put in the wrong domain has wrong aspects, not unknown ones.
        # In a user's own domain, the model is the authority on them.
        if result.domain and result.domain not in DOMAINS:
            continue
        also = DOMAINS.get(result.domain, ())
        for aspect in (opinion.aspect for opinion in result.opinions):
            if aspect not in known and aspect not in also:
                choices = get_close_matches(aspect, known, n=len(known), cutoff=0)
                shown = ", ".join(choices[:12]) + (", …" if choices[12:] else "")
                raise KhencheError(
                    f"{file.place(row.number)}: unknown aspect {aspect!r}. Choose from: {shown}. "
                    "If it is a real one that the gold file lacks, name it with --extra-aspect."
                )


def _aligned(path: Path, results: list[Result], gold: LabelledFile) -> list[Result]:
    if len(results) == len(gold.rows):
        return results
    # The gold file gives each opinion a row, and each row was analysed.
    if len(results) == gold.table.height:
        return [results[review.number] for review in gold.rows]
    has_texts = any(result.text for result in results)
    written = [result for result in results if not (has_texts and is_blank(result.text))]
    if len(written) == len(gold.examples):
        answers, blank = iter(written), Result("", None, None, "")
        return [blank if is_blank(one.example.text) else next(answers) for one in gold.rows]
    # Count as the prediction file does: with the blank reviews or without them.
    expected = gold.examples if len(written) == len(results) else [r.example for r in gold.rows]
    end = min(len(results), len(expected)) + 1
    # A text may differ by a slip, so the files part only where two in a row differ.
    differing = set(_differing(results, expected))
    number = min((n for n in differing if n + 1 in differing or n + 1 == end), default=end)
    fault = "is missing" if len(results) < len(expected) else "is extra"
    raise KhencheError(
        f"{path} has {len(results)} records, and {gold.path} has {len(expected)}: "
        f"record {number} {fault}. Give one prediction for each review, in the same order."
    )


def _compare_texts(path: Path, results: Sequence[Result], gold: LabelledFile) -> list[str]:
    """Published submissions differ in a text or two. Texts in another order would score wrongly."""
    differing = _differing(results, [review.example for review in gold.rows])
    if not differing:
        return []
    expected = Counter(_key(gold.rows[number - 1].example.text) for number in differing)
    if moved := [number for number in differing if expected[_key(results[number - 1].text or "")]]:
        raise KhencheError(
            f"{path}, record {moved[0]}: this review stands elsewhere in {gold.path}. "
            "Put the predictions in the gold file's order."
        )
    return [f"{path}: the text differs from the gold in {_records(differing)}. Scored by position."]


def _differing(results: Sequence[Result], examples: Sequence[Example]) -> list[int]:
    texts = zip((one.text for one in results), (one.text for one in examples), strict=False)
    return [
        number
        for number, (given, expected) in enumerate(texts, 1)
        if given and given != expected and not is_blank(expected) and _key(given) != _key(expected)
    ]


def _key(text: str) -> str:
    return fingerprint(strip_accents(text))


def _records(numbers: Sequence[int]) -> str:
    shown = ", ".join(map(str, numbers[:5]))
    more = f" and {len(numbers) - 5:,} more" if numbers[5:] else ""
    return f"record{'s' * (len(numbers) > 1)} {shown}{more}"
