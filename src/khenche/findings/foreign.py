"""Reviews in other languages, told from Vietnamese however it is typed.

Language identifiers mistake Vietnamese without accents for something else. The shape of its
syllables is a safer sign. Vietnamese reviewers use much English, so in doubt a review is theirs.
"""

import polars as pl

# Without the é, è, ê and ô that French is full of.
_ACCENT = r"(?:[áàãâăíìĩóòõơúùũưýđ\u1ea0-\u1ef9]|iê|uô|ôi)"
# Letters that only Vietnamese has, in a word that is no name such as Đà Nẵng.
_VIETNAMESE_WORD = r"\b\p{Ll}*[ăơưđĩũ\u1ea0-\u1ef9&&\p{Ll}]\p{Ll}*"
_VIETNAMESE_OPENING = r"(?s)(?:[ăơưđ\u1ea0-\u1ef9&&\p{Ll}].*){7}"
# Without accents, and with the spellings of chat: "thik", "wa", "nhah", "khong" as "hok".
_SYLLABLE = (
    "^(?:ngh?|[cgknpt]h|gi|qu|tr|dz|[bcdfghjklmnpqrstvwxz])?"
    "(?:ie?u?|ia|yeu?|y|u?ay|a[iou]?|e[ou]?|o(?:a[ioy]?|eo?|i)?|u(?:a|e|i|o[iu]?|u|y[aeu]?)?)"
    "(?:[cn]h+|ng+|c+|m+|n+|p+|t+|[ghk])?$"
)
# Abbreviations ("sp", "dc"), stretched words, laughter, raw Telex, and a hand run over the keys.
_NO_LANGUAGE = (
    "^[^aeiouy]*$|[^aeiouy]{5}|^.{18}|aaa|eee|iii|ooo|uuu|yyy|^(?:h[aieu])+$|^o+k|^dd|j$|uow"
)
_BORROWED = """
    account admin app auth bad bill bluetooth body book booking box buffet bug cafe camera card care
    chat check checkin checkout chill clean code combo crash cute date deal decor delay dirty
    discount download error facebook fail fake feedback fix form free freeship full game good google
    hotel hotline internet iphone lazada like link load loading lock login logout mail max menu
    message mini music network nice offline online order otp out pass password perfect pin pool
    price pro quality reset resort review room sale seal server service serum ship shipper shop
    shopee size slow spa spam staff style support test thank thanks tiki tivi toilet tone toner
    update video view voucher web wifi zalo
"""
# Nobody borrows these: they show that the grammar is foreign too.
_GRAMMAR = """
    and are but did does for from had has have is not of our that they this was were will with
    would you your avec dans est les nous pas tres aber das der ist nicht sehr und las los muy pero
    molto sangat tidak yang
"""


def foreign_rows(texts: pl.Series) -> pl.Series:
    text, words, word = pl.col("text"), pl.col("words"), pl.element()
    length = text.str.count_matches(r"\S+")
    # Words are only looked at where the accents leave a doubt, which is rare.
    doubtful = (
        pl.DataFrame({"text": texts})
        .with_row_index("row")
        .filter(~text.str.head(100).str.contains(_VIETNAMESE_OPENING))
        .with_columns(text.str.head(1000).str.normalize("NFKC"))
        .filter(text.str.to_lowercase().str.count_matches(rf"{_ACCENT}\S*") * 5 < length)
        .filter(text.str.count_matches(_VIETNAMESE_WORD) * 12 < length)
    )
    bare = text.str.to_lowercase().str.normalize("NFD").str.replace_all(r"\p{M}", "")
    strange = words.list.filter(~word.str.contains(f"{_NO_LANGUAGE}|{_SYLLABLE}"))
    spelled = doubtful.with_columns(
        words=bare.str.replace_all("đ", "d").str.extract_all(r"\p{Latin}+"),
        other_script=text.str.count_matches(r"[\p{L}--\p{Latin}]"),
    ).with_columns(strange=strange)
    strange, other_script = pl.col("strange"), pl.col("other_script")
    unborrowed = strange.list.filter(~word.is_in(_BORROWED.split())).list.n_unique()
    grammar = words.list.filter(word.is_in(_GRAMMAR.split())).list.len() > 0
    latin = (
        (words.list.len() >= 3)
        & (strange.list.len() * 2 >= words.list.len())
        & (grammar | ((unborrowed >= 3) & (unborrowed * 2 > strange.list.n_unique())))
    )
    scripted = (other_script >= 2) & (other_script > text.str.count_matches(r"\p{Latin}"))
    return spelled.filter(latin | scripted)["row"]
