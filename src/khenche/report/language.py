"""Reviews in other languages, told from Vietnamese however it is typed.

Language identifiers mistake Vietnamese without accents for something else. The shape of its
syllables is a safer sign.
"""

import polars as pl

# Without the é, è, ê and ô that French is full of.
_ACCENTED_WORD = r"(?:[áàãâăíìĩóòõơúùũưýđ\u1ea0-\u1ef9]|iê|uô|ôi)\S*"
# Without accents, and with the spellings of chat: "thik", "wa", "nhah", "khong" as "hok".
_SYLLABLE = (
    "^(?:ngh?|[cgknpt]h|gi|qu|tr|dz|[bcdfghjklmnpqrstvwxz])?"
    "(?:ie?u?|ia|yeu?|y|u?ay|a[iou]?|e[ou]?|o(?:a[ioy]?|eo?|i)?|u(?:a|e|i|o[iu]?|u|y[aeu]?)?)"
    "(?:[cn]h+|ng+|c+|m+|n+|p+|t+|[ghk])?$"
)
# Abbreviations ("sp", "dc"), stretched words, and a hand run over the keys.
_NO_LANGUAGE = "^[^aeiouy]*$|[^aeiouy]{5}|^.{18}|aaa|eee|iii|ooo|uuu|yyy"
_BORROWED = "^(?:o+k+(?:e+|ay|ie|[ei]la)?|shop|ship|shipper|shopee|tiki|size|sale|(?:h[aie])+)$"


def in_other_language(texts: pl.Series) -> pl.Series:
    text = pl.col("text")
    reviews = pl.DataFrame({"text": texts.fill_null("")}).select(
        text.str.slice(0, 1000).str.normalize("NFKC").str.to_lowercase()
    )
    other_script = text.str.count_matches(r"[\p{L}--\p{Latin}]")
    accented = text.str.count_matches(_ACCENTED_WORD) * 5 >= text.str.count_matches(r"\S+")
    # Words are only looked at where the accents leave a doubt, which is rare.
    bare = pl.when(~accented).then(text).str.normalize("NFD").str.replace_all(r"\p{M}", "")
    words = bare.str.replace_all("đ", "d").str.extract_all(r"\p{Latin}+")
    telling = ~pl.element().str.contains(f"{_NO_LANGUAGE}|{_BORROWED}")
    foreign = pl.col("words").list.filter(telling & ~pl.element().str.contains(_SYLLABLE))
    count = pl.col("words").list.len()
    return (
        reviews.with_columns(words=words)
        .select(
            ((other_script >= 2) & (other_script > text.str.count_matches(r"\p{Latin}")))
            | (
                (count >= 3) & (foreign.list.n_unique() >= 2) & (foreign.list.len() * 2 >= count)
            ).fill_null(False)
        )
        .to_series()
    )
