from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from khenche import KhencheError
from khenche.labelled.example import Example, Passage
from khenche.labelled.reading import open_labelled, read_labelled
from khenche.labelled.writing import write_labelled, write_split
from khenche.schema import POLARITIES

TABLES = [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"]

polarities = st.sampled_from(POLARITIES)
texts = st.text("aơ\u0301 =-'\",;{}#1\t\n😀", max_size=12).map(lambda text: f"{text}ổn")
pairs = st.tuples(st.sampled_from(["PHÍ", "ROOMS#PRICES", "SER&ACC"]), polarities)
opinions = st.lists(pairs, unique=True, max_size=3).map(lambda found: tuple(sorted(found)))
stars = st.none() | st.sampled_from([1.0, 3.5, 5.0])
examples = st.builds(Example, texts, polarities, opinions, rating=stars, spam=st.booleans())


@pytest.mark.parametrize("suffix", TABLES)
@settings(max_examples=25)
@given(written=st.lists(examples, min_size=1, max_size=5))
def test_tables_give_back_what_was_written(tmp_path_factory, suffix, written):
    path = tmp_path_factory.mktemp("trip") / f"a{suffix}"
    write_labelled(written, path)
    assert read_labelled(path) == written


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_passages_and_missing_labels_come_back(tmp_path, suffix):
    passage = Passage(0, 8, "BATTERY", "positive")
    written = [
        Example("Pin trâu lắm", None, (passage[2:],), (passage,)),
        Example("Chưa dùng", "neutral"),
        Example("Mới mua", opinions=()),
    ]
    write_labelled(written, tmp_path / f"a{suffix}")
    assert read_labelled(tmp_path / f"a{suffix}") == written


@pytest.mark.parametrize("suffix", [".txt", *TABLES])
def test_parts_keep_the_names_that_a_team_typed(tmp_path, suffix):
    names = {"THẺ ATM": "Thẻ ATM", "OTP": "OTP", "THÁI ĐỘ": "Thái độ", "PHÍ": "Phí"}
    pairs = [(aspect, "negative") for aspect in list(names)[:3]]
    written = [Example(f"Lần {n} ghé", opinions=(pairs[n % 3],)) for n in range(12)]
    paths = [tmp_path / f"{name}{suffix}" for name in ("train", "test")]
    assert write_split(written, dict.fromkeys(paths, 1), aspects=names) == dict.fromkeys(paths, 6)
    files = list(map(open_labelled, paths))
    assert {one for file in files for one in file.examples} == set(written)
    assert files[0].aspect_names == {"THẺ ATM": "Thẻ ATM", "OTP": "OTP"}
    assert ("PHÍ" in files[0].others) == (suffix in TABLES[:3])


PLAIN = Example("Pin trâu", opinions=(("BATTERY", "positive"),))


@pytest.mark.parametrize(
    ("name", "change", "loss"),
    [
        ("a.txt", {"rating": 5}, "stars"),
        ("a.txt", {"polarity": "positive"}, "overall polarity"),
        ("a.txt", {"text": "Pin\ntrâu"}, "line breaks"),
        ("a.csv", {"passages": (Passage(0, 3, "BATTERY", "positive"),)}, "marked passages"),
    ],
)
def test_a_loss_is_refused_unless_accepted(tmp_path, name, change, loss):
    path, written = tmp_path / name, [PLAIN, replace(PLAIN, **change)]
    path.write_text("earlier")
    with pytest.raises(KhencheError, match=rf"{loss} of review 2\. Use \.jsonl"):
        write_labelled(written, path)
    assert path.read_text() == "earlier"
    write_labelled(written, path, lossy=True)
    assert read_labelled(path) == [PLAIN, PLAIN]
