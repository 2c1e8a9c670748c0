"""Seeded simulations: chance gives no claim, and a planted change is found with its date."""

from datetime import date
from math import comb

import numpy as np
import polars as pl
import pytest

from khenche import Opinion, Result
from khenche.columns import result_columns
from khenche.domains import DOMAINS
from khenche.findings import Options, find
from khenche.findings.significance import Split
from khenche.tables.results import Results

DIRTY = "ROOMS#CLEANLINESS"
ASPECTS = [DIRTY, *sorted(set(DOMAINS["hotel"]) - {DIRTY})]
# A pleased review, and then one that blames each aspect.
POOL = result_columns(
    [Result("", "positive", 0.9, "hotel")]
    + [Result("", "negative", 0.9, "hotel", (Opinion(one, "negative"),)) for one in ASPECTS]
)


def simulate(seed, sizes, usual, planted=0.0, **options):
    """The claims on a file. The arguments are by hotel and month: the reviews expected, the share
    that blame anything, and the further share that blame dirty rooms."""
    random = np.random.default_rng(seed)
    sizes, usual, planted = np.broadcast_arrays(sizes, usual, planted)
    cell = np.arange(sizes.size).repeat(random.poisson(sizes).ravel())
    hotel, month = np.unravel_index(cell, sizes.shape)
    luck = random.random(len(cell))
    blamed = 1 + (len(ASPECTS) * random.random(len(cell)) ** 2).astype(int)
    blamed = np.where(luck < usual.flat[cell], blamed, luck > 1 - planted.flat[cell])
    days = (np.datetime64("2022-01") + month).astype("M8[D]") + random.integers(0, 28, len(cell))
    frame = pl.DataFrame({"hotel": hotel, "date": days}).with_columns(review=pl.lit("Phòng"))
    options = Options(**{"group_by": "hotel"} | options)
    return find(Results(frame, "review", POOL[blamed]), options).claims


def said(claims):
    return {(claim.kind, claim.group, claim.subject, claim.since) for claim in claims}


def late(shape, months, share, hotels=slice(None)):
    planted = np.zeros(shape)
    planted[hotels, -months:] = share
    return planted


@pytest.mark.parametrize(("hotels", "monthly"), [(1, 30), (5, 8), (100, 2)])
def test_at_most_one_file_in_twenty_gets_a_claim_by_chance(hotels, monthly):
    sizes = np.full((hotels, 24), monthly)
    assert sum(bool(simulate(seed, sizes, 0.25)) for seed in range(40)) <= 2


def test_names_the_hotel_that_collapsed_its_cause_and_the_month():
    usual = np.array([[0.05]] + [[0.2]] * 9)
    right = {("worse", "0", subject, date(2023, 11, 1)) for subject in (None, DIRTY)}
    files = [simulate(seed, 15, usual, late((10, 24), 2, 0.6, 0)) for seed in range(20)]
    assert sum(right <= said(claims) for claims in files) >= 18


def test_names_one_bad_month_after_thirty_five():
    files = [simulate(seed, 30, 0.17, late((1, 36), 1, 0.5)) for seed in range(20)]
    assert sum(("worse", None, None, date(2024, 12, 1)) in said(claims) for claims in files) >= 18


@pytest.mark.parametrize("group_by", ["hotel", None])
def test_fewer_reviews_of_the_bad_branch_are_no_change(group_by):
    sizes = [[60] * 6 + [6] * 6, [30] * 12]
    files = [simulate(seed, sizes, [[0.6], [0.1]], group_by=group_by) for seed in range(20)]
    assert sum(any(claim.since for claim in claims) for claims in files) <= 1
    assert not group_by or all(("stands_out", "0", None, None) in said(one) for one in files)


def test_nor_do_they_hide_that_every_branch_got_worse():
    sizes = [[450] * 6 + [50] * 6, [150] * 6 + [550] * 6]
    claims = simulate(0, sizes, [[0.5], [0.05]], late((2, 12), 6, 0.2))
    whole = next(claim for claim in claims if not (claim.group or claim.subject))
    assert (whole.kind, whole.since, whole.like_for_like) == ("worse", date(2022, 7, 1), True)
    assert whole.share - whole.usual == pytest.approx(0.2, abs=0.05)


def test_a_hotel_that_opened_in_a_bad_season_does_not_stand_out():
    sizes = [[0] * 9 + [60] * 3, [40] * 12]
    claims = simulate(0, sizes, [[0.1] * 9 + [0.5] * 3])
    assert {claim.kind for claim in claims} == {"worse"}


@pytest.mark.parametrize(
    ("shares", "kind", "since"),
    [
        ([0.6] * 12 + [0.1] * 11 + [0.6], "worse", date(2023, 12, 1)),
        ([0.1] * 12 + [0.7] * 6 + [0.1] * 6, "better", date(2023, 7, 1)),
        ([0.1] * 12 + [0.8] * 6 + [0.6] * 6, "worse", date(2023, 1, 1)),
    ],
)
def test_of_two_changes_names_the_one_that_holds_now(shares, kind, since):
    first = simulate(0, 60, [shares])[0]
    assert (first.kind, first.subject, first.since) == (kind, None, since)


def test_the_p_value_is_exact():
    def chance(hits, size, all_hits, everyone):
        ways = comb(all_hits, hits) * comb(everyone - all_hits, size - hits)
        return ways / comb(everyone, size)

    pairs = [(one, other) for one in range(7) for other in range(9) if one + other >= 10]
    exact = sum(chance(one, 6, 9, 40) * chance(other, 8, 12, 30) for one, other in pairs)
    split = Split.of(*np.array([[4, 6], [6, 8], [9, 12], [40, 30]], float))
    assert split.is_real(exact * 1.001)
    assert not split.is_real(exact * 0.999)
