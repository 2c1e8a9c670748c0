import pytest

from khenche.labelled.reading import read_labelled
from khenche.labelled.statistics import describe


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("vlsp2016/train.tsv", {"reviews": 5100, "unlabelled": 0}),
        ("vlsp2016/campaign/SA-training_neutral.txt", {"reviews": 1700, "unlabelled": 0}),
        ("vlsp2018/hotel/train.txt", {"reviews": 3000, "pairs": 13948}),
        ("vlsp2018/restaurant/dev.txt", {"reviews": 1290, "pairs": 3443}),
        ("uit-hotel/dev.txt", {"reviews": 795, "pairs": 1310}),
        ("traveloka-hotel/dev.csv", {"reviews": 1602, "pairs": 5814}),
        ("uit-phone/dev.csv", {"reviews": 1111, "pairs": 3314}),
        ("uit-phone/dev-spans.jsonl", {"reviews": 1114, "passages": 3476}),
        ("beauty/dev.csv", {"reviews": 1606, "pairs": 2979}),
        ("shop/dev.csv", {"reviews": 932, "pairs": 1803}),
        ("spam/dev.csv", {"reviews": 1586, "polarity": {}, "unlabelled": 0}),
    ],
)
def test_counts(data, name, expected):
    counts = describe(read_labelled(data / name))
    assert {field: getattr(counts, field) for field in expected} == expected


def test_the_corpus_has_stars_and_polarities(data):
    examples = read_labelled(data / "corpus/reviews.parquet")
    assert sum(one.rating is not None for one in examples) == 75_854
    assert sum(one.polarity is not None for one in examples) == 42_821
