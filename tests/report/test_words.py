"""Names, languages, phrases and quotes."""

import subprocess
import sys
import unicodedata

import polars as pl
import pytest

from khenche.domains import DOMAINS, aspect_name
from khenche.report.language import in_other_language
from khenche.report.phrases import common_phrases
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


def test_names_import_no_heavy_library():
    code = "import sys, khenche.report.names; sys.exit(bool({'polars', 'jinja2'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_both_languages_have_every_sentence():
    def keys(lang):
        return {(part, key) for part, table in Wording(lang).table.items() for key in table}

    assert keys("vi") == keys("en")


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


def test_phrases_are_whole_and_counted_in_every_passage():
    passages = ["Nhân viên thân thiện", "nhân viên thân thiện lắm", "và nhân viên thân thiện!"]
    assert common_phrases(pl.Series(passages * 500)) == [("nhân viên thân thiện", 1500)]


def test_a_phrase_keeps_its_negation():
    passages = ["phòng không sạch sẽ", "toilet không sạch sẽ", "ga chưa sạch sẽ", "sàn ko sạch sẽ"]
    assert common_phrases(pl.Series(passages)) == [("không sạch sẽ", 2)]
