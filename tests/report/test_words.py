"""Names and languages."""

import subprocess
import sys
import unicodedata

import polars as pl
import pytest

from khenche.domains import DOMAINS, aspect_name
from khenche.report.language import in_other_language
from khenche.report.wording import Wording
from khenche.schema import LANGUAGES


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("domain", DOMAINS)
def test_each_aspect_has_a_plain_name_of_its_own(domain, lang):
    names = {aspect_name(aspect, lang, domain) for aspect in DOMAINS[domain]}
    assert len(names) == len(DOMAINS[domain])
    assert not [name for name in names if name.isupper() or set(name) & set("#_&")]


def test_a_users_own_aspect_is_tidied():
    assert aspect_name("LOGIN_SPEED", "vi") == "Login speed"
    assert aspect_name("APP#QUALITY", "vi") == "App: quality"
    assert aspect_name("Phí ATM", "en") == "Phí ATM"


def test_the_names_and_the_command_import_no_heavy_library():
    heavy = "{'polars', 'jinja2'} & {*sys.modules}"
    code = f"import sys, khenche.domains, khenche.cli.analyze; sys.exit(bool({heavy}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_both_languages_have_every_sentence():
    def keys(table, path=""):
        if not isinstance(table, dict):
            return {path}
        return {key for name in table for key in keys(table[name], f"{path}.{name}")}

    vietnamese = Wording("vi").table
    assert keys(vietnamese) - keys(vietnamese["notes"], ".notes") == keys(Wording("en").table)


@pytest.mark.parametrize(
    "text",
    [
        "Phòng sạch, view đẹp, wifi free",
        unicodedata.normalize("NFD", "Serum Klairs vitamin C dùng được"),
        "phong sach se, nhan vien nhiet tinh, view dep",
        "sp ok, ship nhah, thik wa, mn nen mua nhaaa",
        "ok ok ok",
        "oke shop",
        "good",
        "wifi lag, app crash",
        "Room hơi dirty, staff rude",
        "app lag, login error, update fail",
        "Breakfast average, location convenient, nhưng elevator broken",
        "very good",
        "👍👍👍",
        "10/10",
        "",
    ],
)
def test_vietnamese_however_typed_is_no_other_language(text):
    assert not in_other_language(pl.Series([text]))[0]


@pytest.mark.parametrize(
    "text",
    [
        "The room was dirty",
        "Great location, friendly staff.",
        "We loved our stay in Đà Nẵng, and the breakfast was the best of our whole trip.",
        "Très bel hôtel, personnel adorable.",
        "방이 깨끗해요",
        "房间很干净",
        "Очень хороший отель",
    ],
)
def test_other_languages(text):
    assert in_other_language(pl.Series([text]))[0]
