"""Train the comparison finder on ComOM's phone articles, and on reviews."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from khenche.comparisons.finder import GATE_FILE, GLANCE, NETWORK_FILE, VOCABULARY_FILE, around
from khenche.comparisons.records import LABELS
from khenche.files import replacing
from khenche.model.vocabulary import MASK, RESERVED, Vocabulary
from khenche.text import strip_accents
from khenche.training.encoder import Encoder
from recipe.comparisons.examples import (
    Example,
    Mark,
    Swapper,
    as_examples,
    joined,
    read_articles,
    read_invented,
    read_marked,
)
from recipe.comparisons.negations import negated
from recipe.comparisons.network import Ensemble, Gate, Tagger
from recipe.workspace import log

ARTICLES, CORPUS = "vlsp2023/train.txt", "corpus/reviews.parquet"

Network = TypeVar("Network", bound=nn.Module)


@dataclass(frozen=True)
class Settings:
    """A few values of the rate, the epochs and the swaps were compared on dev data."""

    taggers: int = 4
    words: int = 4_200
    epochs: int = 22
    gate_batches: int = 1_500
    batch: int = 32
    rate: float = 5e-3
    dropout: float = 0.3
    swapped: float = 0.5  # the share of elements
    masked: float = 0.1  # of tokens
    unaccented: float = 0.08  # of reviews
    joined: float = 0.25  # of reviews
    plain: float = 0.5  # The cues that compare nothing are many, so an epoch takes this share.
    bfloat16: bool = False
    seed: int = 0


@dataclass(frozen=True)
class _Question:
    """A cue in a sentence, with the comparisons whose predicate holds it."""

    ids: list[int]
    shapes: list[int]
    cue: int
    marks: list[Mark]


def train_finder(
    data: Path, encoder: Encoder, vocabulary: Vocabulary, folder: Path, settings: Settings
) -> None:
    """Write a finder to `folder`. The encoder is pretrained, and its words come commonest first."""
    folder.mkdir(exist_ok=True)
    articles = read_articles(data / ARTICLES) if (data / ARTICLES).exists() else ()
    marked = read_marked(data / CORPUS, "train") if (data / CORPUS).exists() else ()
    real, invented = list(as_examples(articles)), list(as_examples(read_invented("articles")))
    reviews = list(as_examples([*marked, *read_invented("reviews"), *negated()]))
    own = _choose_words(vocabulary, [*real, *invented, *reviews], settings.words)
    table = encoder.table().detach().cpu()[[vocabulary.words.index(word) for word in own.words]]
    torch.manual_seed(settings.seed)
    draw = random.Random(settings.seed)
    taggers = [Tagger(encoder, settings.dropout) for _ in range(settings.taggers)]
    for number, tagger in enumerate(taggers, 1):
        batches: list[list[_Question]] = []
        # Invented articles fade out, so that the annotators' own habits are learned last.
        for share in torch.linspace(1, 0, settings.epochs).tolist():
            some = [*real, *draw.sample(invented, round(share * len(invented)))]
            questions = list(_questions(some, reviews, own, settings, draw))
            batches += _batches(questions, settings.batch, draw)
        log(f"tagger {number}: {len(batches):,} batches")
        _fit(Ensemble(table, [tagger]), _tagging_loss, batches, settings)
    gate = Gate(table, settings.dropout)
    _fit(gate, _gate_loss, batches[: settings.gate_batches], settings)
    with (
        replacing(folder / VOCABULARY_FILE) as words,
        replacing(folder / GATE_FILE) as gate_file,
        replacing(folder / NETWORK_FILE) as network,
    ):
        own.write(words)
        gate.export(gate_file)
        Ensemble(table, taggers).export(network)


def _choose_words(vocabulary: Vocabulary, examples: Sequence[Example], most: int) -> Vocabulary:
    """The words that recur in the examples, and then the commonest."""
    counts = Counter(token.word for example in examples for token in example.tokens)
    used = [word for word, count in counts.items() if count > 1 and word in vocabulary]
    return Vocabulary(list(dict.fromkeys([*RESERVED, *used, *vocabulary.words]))[:most])


def _questions(
    articles: Sequence[Example],
    reviews: Sequence[Example],
    vocabulary: Vocabulary,
    settings: Settings,
    draw: random.Random,
) -> Iterator[_Question]:
    """One epoch's, with new swaps and noise."""
    for source in (articles, reviews):
        swap = Swapper(source, settings.swapped, draw)
        for example in map(swap, source):
            if source is reviews and draw.random() < settings.joined:
                example = joined(swap(draw.choice(reviews)), example)
            words = [token.word for token in example.tokens]
            if source is reviews and draw.random() < settings.unaccented:
                words = [strip_accents(word) or word for word in words]  # A stray accent stays.
            ids = list(map(vocabulary.id_of, words))
            shapes = [token.shape for token in example.tokens]
            for cue in (place for place, token in enumerate(example.tokens) if token.is_cue):
                marks = [mark for mark in example.marks if cue in (mark.elements[-1] or ())]
                if marks or draw.random() < settings.plain:
                    yield _Question(ids, shapes, cue, marks)


def _batches(questions: list[_Question], size: int, draw: random.Random) -> list[list[_Question]]:
    questions.sort(key=lambda question: len(question.ids) * draw.uniform(0.8, 1.25))
    batches = [questions[start : start + size] for start in range(0, len(questions), size)]
    return draw.sample(batches, len(batches))


def _fit(
    network: Network,
    loss_of: Callable[[Network, list[_Question], float], Tensor],
    batches: Sequence[list[_Question]],
    settings: Settings,
) -> None:
    optimizer = torch.optim.AdamW(
        network.parameters(), settings.rate, weight_decay=0.05, fused=True
    )
    steps = len(batches)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.05 * steps), 1 - step / steps)
    )
    network.train()
    for batch in batches:
        with torch.autocast("cpu", torch.bfloat16, settings.bfloat16):
            loss = loss_of(network, batch, settings.masked)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        rates.step()


def _gate_loss(gate: Gate, batch: list[_Question], masked: float) -> Tensor:
    ids = torch.tensor([around(one.ids, one.cue) for one in batch])
    hidden = (torch.rand(ids.shape) < masked) & (torch.arange(ids.shape[1]) != GLANCE)
    compares = torch.tensor([float(bool(one.marks)) for one in batch])
    return functional.binary_cross_entropy_with_logits(
        gate(ids.masked_fill(hidden, MASK)), compares
    )


def _tagging_loss(network: Ensemble, batch: list[_Question], masked: float) -> Tensor:
    """Where a cue has several comparisons, they share its weight."""
    ids = pad_sequence([torch.tensor(one.ids) for one in batch], batch_first=True)
    shapes = pad_sequence([torch.tensor(one.shapes) for one in batch], batch_first=True)
    cues, lengths = torch.tensor([(one.cue, len(one.ids)) for one in batch]).T
    hidden = (torch.rand(ids.shape) < masked) & (torch.arange(ids.shape[1]) != cues[:, None])
    labels, spans = network(ids.masked_fill(hidden, MASK), shapes, cues, lengths)
    plain = [row for row, one in enumerate(batch) if not one.marks]
    total: Tensor = labels[plain, -1].sum()
    marks = [(row, mark) for row, one in enumerate(batch) for mark in one.marks]
    if marks:
        rows = torch.tensor([row for row, _ in marks])
        places = torch.tensor(
            [[s[0] * ids.shape[1] + s[-1] if s else -1 for s in mark.elements] for _, mark in marks]
        )
        fit = spans[rows[:, None], torch.arange(spans.shape[1]), places].sum(1)
        fit = fit + labels[rows, [LABELS.index(mark.label) for _, mark in marks]]
        total = total + (fit / rows.bincount()[rows]).sum()
    return -total / len(batch)
