import pytest

from khenche.comparisons import Comparison, Span
from khenche.comparisons.rivals import group_by_rival


def rivals(*reviews):
    """Each review is `subject|object|aspect|label`."""

    def comparison(review):
        *texts, label = review.split("|")
        spans = [Span(0, len(text), text) if text else None for text in texts]
        return Comparison(*spans, None, label, 0, len(review), review).to_dict()

    return group_by_rival((row, [comparison(review)]) for row, review in enumerate(reviews))


@pytest.mark.parametrize(
    ("review", "expected"),
    [
        ("|quán bên cạnh||COM+", ("quán bên cạnh", None, "better")),
        ("quán bên cạnh|||COM+", ("quán bên cạnh", None, "worse")),
        ("quan ben canh|||COM+", ("quan ben canh", None, "worse")),
        ("Highlands|ở đây||COM-", ("Highlands", None, "better")),
        ("bên này|bên Gogi||COM-", ("Gogi", None, "worse")),
        ("|bãi trước||COM-", ("bãi trước", None, "worse")),
        ("|nhà nghỉ||EQL", ("nhà nghỉ", None, "same")),
        ("|màn hình iPhone||COM", ("màn hình iPhone", None, "different")),
        ("lần trước|lần này||COM+", ("lần trước", "earlier", "worse")),
        ("|mấy quán quanh đây||COM+", ("mấy quán quanh đây", "elsewhere", "better")),
        ("bên ngoài|trong ảnh||COM+", ("trong ảnh", "advertised", "better")),
        ("|mình tưởng||COM-", ("mình tưởng", "expected", "worse")),
        ("|menu cũ||COM+", ("menu cũ", "earlier", "better")),
        ("|máy ảnh||COM-", ("máy ảnh", None, "worse")),
        ("|ở bên trong||COM+", ("bên trong", None, "better")),
        ("|mọi bữa||COM-", ("mọi bữa", "earlier", "worse")),
        ("|trong clip||DIF", ("trong clip", "advertised", "different")),
        ("|máy cùng phân khúc||COM+", ("máy cùng phân khúc", "elsewhere", "better")),
        ("Highlands|quán||COM+", ("Highlands", None, "worse")),
    ],
)
def test_the_outcome_is_the_reviewed_things(review, expected):
    [rival] = rivals(review)
    assert (rival.name, rival.kind, rival.quotes[0].outcome) == expected


@pytest.mark.parametrize(
    "review",
    [
        "||da|COM+",
        "quán này|||SUP+",
        "Tiki|||COM+",
        "|giá tiền||COM+",
        "|ở đây||COM+",
        "|quán|tiền nước|COM-",
        "cả hai|cả hai||EQL",
    ],
)
def test_a_comparison_may_name_no_rival(review):
    assert rivals(review) == ()


def test_wordings_of_one_rival_are_counted_together():
    named, others = rivals(
        "|chỗ khác|giá|COM+",
        "|Phúc Long|Giá|COM+",
        "|ở phuc long|giá|COM+",
        "Phúc Long||trà|COM+",
        "|mặt bằng chung||EQL",
    )
    assert (named.name, named.rows, named.better, named.worse) == ("Phúc Long", (1, 2, 3), 2, 1)
    assert named.aspects == ("giá", "trà")
    assert [quote.outcome for quote in named.quotes] == ["better", "worse", "better"]
    assert (others.kind, others.rows) == ("elsewhere", (0, 4))


@pytest.mark.parametrize(
    "reviews",
    [("|màu||DIF", "Màu|||COM+"), ("|Tiki||DIF", "Tiki||giao hàng|COM+", "Tiki|||SUP+")],
    ids=["a common noun", "the reviewed thing's name"],
)
def test_one_stray_object_does_not_turn_praise_into_a_loss(reviews):
    [rival] = rivals(*reviews)
    assert (rival.rows, rival.worse) == ((0,), 0)
