import pytest

from khenche import KhencheError
from khenche.labelled.example import Example
from khenche.tables.reading import read_table
from khenche.tables.vlsp import format_block, format_comment

BLOCKS = """#1
Phòng sạch, giá hơi cao.
{ROOMS#CLEANLINESS, positive}, {HOTEL#PRICES,  negative},

#2
Mai tôi tới.


#3
Lễ tân dễ thương
{service#general, POS}, {SERVICE#GENERAL, positive}
"""
EXAMPLES = [
    Example(
        "Phòng sạch, giá hơi cao.",
        opinions=(("ROOMS#CLEANLINESS", "positive"), ("HOTEL#PRICES", "negative")),
    ),
    Example("Mai tôi tới.", opinions=()),
    Example("Lễ tân dễ thương", opinions=(("SERVICE#GENERAL", "positive"),)),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_blocks_however_saved(read, encoding, ending):
    assert read(BLOCKS.replace("\n", ending), "a.txt", encoding) == EXAMPLES


def test_files_that_were_joined(read):
    assert read(f"\ufeff{BLOCKS}\n\ufeff{BLOCKS}", "a.txt") == EXAMPLES * 2


@pytest.mark.parametrize("text", ["#1", "{ổn, rẻ}", "POS", "ổn\u2028rẻ\x0c", "review, comment"])
def test_reviews_that_look_like_the_layout(read, text):
    for opinions in [(), (("PRICE", "neutral"),)]:
        content = format_block(1, text, opinions) + format_block(2, "Tốt", opinions)
        expected = [Example(text, opinions=opinions), Example("Tốt", opinions=opinions)]
        assert read(content, "a.txt") == expected


@pytest.mark.parametrize("gap", ["", "\n"])
def test_comments_with_label_lines(read, gap):
    content = format_comment("Pin\ntrâu", "positive") + f"{gap}Bao giờ bán?\nNEUTRAL\n"
    expected = [Example("Pin trâu", "positive"), Example("Bao giờ bán?", "neutral")]
    assert read(content, "positive-run.txt") == expected


def test_analysis_reads_the_same_comments(read, tmp_path):
    examples = read("Pin trâu\npos\nMáy nóng\ntiêu cực\nTạm\nneu\n", "a.txt")
    assert [one.polarity for one in examples] == ["positive", "negative", "neutral"]
    assert read_table(tmp_path / "a.txt")["text"].to_list() == [one.text for one in examples]


def test_a_review_that_is_a_label_s_word_makes_no_campaign_file(tmp_path):
    (tmp_path / "a.txt").write_text("Ngon lắm\nChê\nTạm được\n", "utf-8")
    assert read_table(tmp_path / "a.txt").height == 3


def test_a_file_named_after_its_class(read):
    examples = read("Pin yếu  \n\nMáy nóng\n", "SA-training_negative.txt")
    assert examples == [Example("Pin yếu", "negative"), Example("Máy nóng", "negative")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BLOCKS.replace("negative", "negativ"), r"line 3 \(record 1\).*'negativ'.*positive, neg"),
        (BLOCKS.replace("POS}", "POS"), r"line 11 \(record 3\).*no opinion"),
        (BLOCKS.replace(", POS}", "}"), r"line 11 \(record 3\).*no opinion"),
        (BLOCKS.replace("#2\n", ""), r"line 5 \(record 1\).*`#2`"),
        (BLOCKS.replace("#1\n", ""), r"line 1 .*`#1` is missing"),
        (BLOCKS.replace("tôi tới", "tôi\ntới"), r"line 7 \(record 2\).*no opinion"),
        ("Pin trâu\nPOS\nMáy nóng\nNGE\n", r"line 4 \(record 2\).*'NGE'"),
        ("Pin trâu\nPOS\nMáy nóng\nLoa rè\nNEG\n", r"line 4 \(record 2\)"),
        ("Pin trâu\nPOS\nMáy nóng\n", r"line 3 \(record 2\).*missing"),
        ("Pin trâu\nMáy nóng\n", "has no labels"),
        ("\n", "is empty"),
    ],
)
def test_a_malformed_record_is_refused_with_its_line(read, content, message):
    with pytest.raises(KhencheError, match=rf"a\.txt.*{message}"):
        read(content, "a.txt")
