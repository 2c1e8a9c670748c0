"""A small data folder in the campaigns' layout. Every review in it is invented."""

import random

import polars as pl
import pytest

from khenche.labelled.example import Example
from khenche.labelled.writing import write_labelled

VERDICTS = {
    "positive": ["rất tốt", "đẹp tuyệt vời", "quá ngon"],
    "negative": ["quá tệ", "xấu kinh khủng", "rất chán"],
    "neutral": ["bình thường", "tàm tạm", "ở mức trung bình"],
}
THINGS = ["điện thoại", "màn hình", "máy ảnh", "tai nghe", "bàn phím"]
SUBJECTS = {
    "hotel": {"ROOMS#GENERAL": "phòng ngủ", "SERVICE#GENERAL": "lễ tân", "HOTEL#PRICES": "giá"},
    "restaurant": {
        "FOOD#QUALITY": "món ăn",
        "SERVICE#GENERAL": "nhân viên",
        "AMBIENCE#GENERAL": "không gian",
    },
}
FILLERS = ["Theo mình thì", "Hôm qua thấy", "Nói chung", "Lần này", "Công nhận", "Có vẻ"]


def invent(name, count, seed):
    pick = random.Random(seed)
    examples = []
    for _ in range(count):
        polarity = pick.choice(list(VERDICTS))
        aspects = pick.sample(list(SUBJECTS[name]), pick.randint(1, 2)) if name in SUBJECTS else []
        subjects = [SUBJECTS[name][aspect] for aspect in aspects] or [pick.choice(THINGS)]
        clauses = [f"{subject} {pick.choice(VERDICTS[polarity])}" for subject in subjects]
        text = f"{pick.choice(FILLERS)} {', '.join(clauses)}."
        opinions = tuple((aspect, polarity) for aspect in aspects)
        examples.append(Example(text, opinions=opinions) if aspects else Example(text, polarity))
    return examples


@pytest.fixture(scope="session")
def comments():
    return invent("comments", 90, 0)


@pytest.fixture(scope="session")
def hotel_reviews():
    return invent("hotel", 90, 0)


@pytest.fixture(scope="session")
def invented_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("vlsp2016", "vlsp2018/hotel", "vlsp2018/restaurant", "lexicons", "corpus"):
        (folder / name).mkdir(parents=True)
    for seed, (split, count) in enumerate({"train": 90, "dev": 20, "test": 30}.items()):
        for domain in SUBJECTS:
            write_labelled(invent(domain, count, seed), folder / f"vlsp2018/{domain}/{split}.txt")
        if split != "dev":
            write_labelled(invent("comments", count, seed), folder / f"vlsp2016/{split}.tsv")
    (folder / "lexicons/VietSentiWordnet_Ver1.3.5.txt").write_text(
        "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss\n"
        "a\t1\t0.75\t0\ttốt#1 ngon#2 tuyệt vời#1\tinvented\n"
        "a\t2\t0\t0.5\ttệ#1 xấu#1 chán#3\tinvented\n"
        "a\t3\t0.25\t0.25\ttốt#2\tinvented\n",
        encoding="utf-8",
    )
    (folder / "lexicons/VnEmoLex.csv").write_text(
        "word,Positive,Negative\nđẹp,1,0\nkinh khủng,0,1\nbàn phím,0,0\n", encoding="utf-8"
    )
    corpus = pl.DataFrame({"text": [example.text for example in invent("comments", 50, 9)]})
    corpus.write_parquet(folder / "corpus/reviews.parquet")
    return folder
