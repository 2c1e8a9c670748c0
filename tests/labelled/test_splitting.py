import random
from collections import Counter

import pytest

from khenche.labelled.example import Example
from khenche.labelled.splitting import split_examples


def invented(count):
    choose = random.Random(0)
    return [
        Example(
            f"Nhận xét số {number}",
            choose.choices(["positive", "negative", "neutral"], [8, 3, 1])[0],
            (("RARE", "negative"),) if number % 100 == 0 else (("COMMON", "positive"),),
        )
        for number in range(count)
    ]


def test_every_label_keeps_its_share():
    examples = invented(1000)
    parts = split_examples(examples, [8, 1, 1], 0)
    assert [len(part) for part in parts] == [800, 100, 100]
    assert Counter(one for part in parts for one in part) == Counter(examples)
    assert [sum("RARE" in dict(one.opinions) for one in part) for part in parts] == [8, 1, 1]
    for polarity, total in Counter(one.polarity for one in examples).items():
        assert sum(one.polarity == polarity for one in parts[2]) == pytest.approx(total / 10, abs=1)


def test_the_seed_decides():
    first, again, other = (split_examples(invented(100), [1, 1], seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("seed", range(5))
def test_copies_stay_together(seed):
    copies = [Example(text, "positive") for text in ("Hoà nhã", "hòa  nhã!", "HOÀ NHÃÃÃ")]
    parts = split_examples(invented(20) + copies, [1, 1, 1], seed)
    assert sorted(sum(one in copies for one in part) for part in parts) == [0, 0, 3]
