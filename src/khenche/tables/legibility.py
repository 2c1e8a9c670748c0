"""Whether text reads as words, or was garbled by a wrong encoding or font on its way here."""

import polars as pl

# Latin-1 beyond Vietnamese's own letters, and the signs that other code pages have in their place.
_STRAY = (
    r"[[\x80-\xff--\xa0°²×ÀÁÂÃÈÉÊÌÍÒÓÔÕÙÚÝàáâãèéêìíòóôõùúýÐð]"
    r"ƒ‚„†‡‰‹›ŒœŠšŽžŸˆ˜√∫≤≥≠∆\p{Cyrillic}\p{Han}\p{Thai}\x{2500}-\x{259f}\x{fffd}]"
)
_DAMAGE = (
    rf"\p{{Latin}}{_STRAY}|{_STRAY}\p{{Latin}}|(^|[\s\p{{Latin}}])\?+\p{{Ll}}|"
    r"[aăâãeêoôõý][ìòÌÒ]|[^gG]i[ìòÌÒ]|"  # a tone mark that has become a letter
    r"\\u[0-9a-fA-F]{4}|\\x[0-9a-f]{2}|&#?\w+;|<U\+|_x(01|1E)\w\w_|[%=](C[346]|E1)[%=][89AB]"
)


def damaged_words(texts: pl.Series) -> pl.Series:
    """How many words of each text are damaged, where they are a quarter of it or more. Else 0."""
    suspects = texts.str.contains(_DAMAGE).arg_true()
    starts = texts.gather(suspects).str.head(1000)
    damaged = starts.str.count_matches(rf"({_DAMAGE})\S*")
    words = starts.str.count_matches(r"\S+")
    # German and Turkish have such letters too, but Vietnamese has no long words, garbled or not.
    long = starts.str.count_matches(r"(^|\s)\p{Latin}{7}")
    counts = damaged * ((4 * damaged >= words) & (6 * long < words))
    return pl.zeros(len(texts), pl.UInt32, eager=True).scatter(suspects, counts)
