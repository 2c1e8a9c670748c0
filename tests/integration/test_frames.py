import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

from khenche import KhencheError, analyze_frame
from khenche.columns import RESULT_SCHEMA

ADDED = RESULT_SCHEMA.names()


def records(frame):
    """The last six columns of either kind of frame, under the plain names."""
    if isinstance(frame, pl.DataFrame):
        rows = frame.rows()
    else:
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [dict(zip(ADDED, row[-len(ADDED) :], strict=True)) for row in rows]


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_polars(reviews, expected, dtype):
    frame = pl.DataFrame({"id": range(len(reviews)), "^a.b c$": pl.Series(reviews, dtype=dtype)})
    analysed = analyze_frame(frame, "^a.b c$")
    assert analysed.schema == pl.Schema({**frame.schema, **RESULT_SCHEMA})
    assert analysed[:, :2].equals(frame)
    assert records(analysed) == expected(reviews)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize(
    "index",
    [
        lambda size: pd.Index(range(size, 0, -1), name="polarity"),
        lambda size: pd.Index(["same"] * size),
        lambda size: pd.MultiIndex.from_arrays([["a"] * size, np.arange(size) % 2]),
    ],
    ids=["reversed", "repeated", "two levels"],
)
def test_pandas_keeps_its_index_and_order(reviews, expected, dtype, index):
    frame = pd.DataFrame({"a.b c": pd.Series(reviews, dtype=dtype)}).set_axis(index(len(reviews)))
    before = frame.copy()
    analysed = analyze_frame(frame, "a.b c", domain="hotel")
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(analysed.iloc[:, :1], before)
    assert records(analysed) == expected(reviews, domain="hotel")
    assert analysed["confidence"].dtype == analysed["predicted_rating"].dtype == float


def test_pandas_missing_values_and_numbers_amid_text(expected):
    frame = pd.DataFrame({0: ["Phòng bẩn \ud800", np.nan, pd.NA, pd.NaT, 10, "nan"]}, dtype=object)
    texts = ["Phòng bẩn \ud800", None, None, None, "10", "nan"]
    assert records(analyze_frame(frame, 0)) == expected(texts)


def test_pandas_columns_of_two_levels(expected):
    frame = pd.DataFrame({("review", "text"): ["Phòng bẩn"], ("domain", "web"): ["x.vn"]})
    analysed = analyze_frame(frame, ("review", "text"))
    assert analysed["domain", "web"].tolist() == ["x.vn"]
    assert analysed["khenche_domain"].tolist() == [expected(["Phòng bẩn"])[0]["domain"]]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
class TestEitherKind:
    def test_no_column_is_overwritten(self, kind, analyzer):
        frame = kind({"text": ["Phòng rất bẩn"], "polarity": ["mine"], "Domain": ["x.vn"]})
        twice = analyze_frame(analyze_frame(frame, "text"), "text", analyzer=analyzer)
        assert type(twice) is kind
        assert len(twice.columns) == 3 + 2 * len(ADDED)
        assert (twice["polarity"][0], twice["Domain"][0]) == ("mine", "x.vn")
        assert twice["khenche_polarity"][0] == twice["khenche_khenche_polarity"][0] == "negative"

    @pytest.mark.parametrize("cells", [[], [None, None], [np.nan, np.nan]])
    def test_a_column_with_no_review(self, kind, cells, expected):
        analysed = analyze_frame(kind({"text": cells}), "text")
        assert list(analysed.columns) == ["text", *ADDED]
        assert records(analysed) == expected([None] * len(cells))

    def test_mistakes_are_named(self, kind):
        frame = kind({"text": ["Tốt"], "stars": [5]})
        with pytest.raises(KhencheError, match=r"no column 'txt'.*'text', 'stars'"):
            analyze_frame(frame, "txt")
        with pytest.raises(KhencheError, match=r"'stars' holds .*, not text"):
            analyze_frame(frame, "stars")
        with pytest.raises(KhencheError, match="Unknown domain"):
            analyze_frame(frame, "text", domain="hotle")


def test_a_name_that_repeats_is_refused_only_for_the_reviews():
    frame = pd.DataFrame([["Phòng rất bẩn", "a", "b"]], columns=["text", "note", "note"])
    assert analyze_frame(frame, "text")["polarity"].tolist() == ["negative"]
    with pytest.raises(KhencheError, match="Several columns"):
        analyze_frame(frame, "note")


def test_a_lazy_frame_is_refused():
    with pytest.raises(TypeError, match="Collect"):
        analyze_frame(pl.LazyFrame({"text": ["Tốt"]}), "text")


def test_showing_a_result_imports_no_frame_library():
    code = (
        "import sys, khenche; str(khenche.analyze('Tốt'));"
        "print({'pandas', 'polars'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_analyzer_is_shared_by_threads_and_sent_to_processes(analyzer, reviews):
    parts = [reviews[start:] for start in range(len(reviews))] * 4
    alone = list(map(analyzer.analyze_many, parts))
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(analyzer.analyze_many, parts)) == alone
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert list(processes.map(analyzer.analyze_many, parts)) == alone
