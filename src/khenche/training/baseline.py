"""The yardstick for a model: TF-IDF, a linear SVM for each aspect and one for its polarity."""

from collections.abc import Sequence
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from khenche.schema import Opinion, Result
from khenche.text import words
from khenche.training.task import Task


def baseline_results(task: Task) -> list[Result]:
    """Learn from `task.train`, and give a result for each review of `task.dev`."""
    vectorizer = TfidfVectorizer(
        tokenizer=words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True
    )
    known = vectorizer.fit_transform(example.text for example in task.train)
    unseen = vectorizer.transform(example.text for example in task.dev)

    def classify(labels: Sequence[Any]) -> list[Any]:
        """Learn the labels that are not `None`."""
        rows = [row for row, label in enumerate(labels) if label is not None]
        given = [labels[row] for row in rows]
        if len(set(given)) < 2:
            return [given[0] if given else None] * len(task.dev)
        guesses: list[Any] = (
            LinearSVC(random_state=0).fit(known[rows], given).predict(unseen).tolist()
        )
        return guesses

    gold = [None if example.opinions is None else dict(example.opinions) for example in task.train]
    only = classify([pairs and next(iter(pairs)) for pairs in gold]) if task.exclusive else None
    opinions: list[list[Opinion]] = [[] for _ in task.dev]
    for aspect in task.aspects:
        if only:
            mentions = [guess == aspect for guess in only]
        else:
            mentions = classify([None if pairs is None else aspect in pairs for pairs in gold])
        polarities = classify([(pairs or {}).get(aspect) for pairs in gold])
        for own, mentioned, polarity in zip(opinions, mentions, polarities, strict=True):
            if mentioned:
                own.append(Opinion(aspect, polarity))
    overall = classify([example.polarity for example in task.train])
    return [
        Result(example.text, polarity, None, task.domain, tuple(own))
        for example, polarity, own in zip(task.dev, overall, opinions, strict=True)
    ]
