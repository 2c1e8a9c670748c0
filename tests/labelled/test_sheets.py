import json
import unicodedata

import pytest
import xlsxwriter

from khenche import KhencheError
from khenche.labelled.example import Example, Passage
from khenche.labelled.reading import read_labelled

GOOD, BAD, PLAIN = "Ứng dụng chạy rất mượt", "Phí chuyển tiền quá cao", "Tôi mở thẻ hôm qua"
OVERALL = [Example(GOOD, "positive"), Example(BAD, "negative"), Example(PLAIN, "neutral")]
BY_ASPECT = [
    Example(GOOD, opinions=(("ỨNG DỤNG", "positive"),)),
    Example(BAD, opinions=(("PHÍ", "negative"),)),
    Example(PLAIN, opinions=()),
]


@pytest.mark.parametrize(
    "header", ["polarity", "Sentiment", "label", "Nhãn", "Cảm xúc", "Đánh giá", "Y"]
)
@pytest.mark.parametrize(
    "labels",
    [
        ("positive", "Negative", "NEUTRAL "),
        ("POS", "neg", "Neu"),
        ("1", "-1", "0"),
        ("+1", "-1.0", "0.0"),
        ("Tích cực", "TIÊU CỰC", "trung tính"),
        (unicodedata.normalize("NFD", "tích cực"), "tieu_cuc", "Trung lập"),
    ],
)
def test_polarity_however_spelled(read, header, labels):
    rows = [f"{n},0{n}/02/2024,{one.text},{labels[n]},{n % 2}" for n, one in enumerate(OVERALL)]
    assert read("\n".join([f"STT,Ngày,Nội dung,{header},verified", *rows])) == OVERALL


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"{GOOD},POS\n{BAD},NEG\n{PLAIN},NEU\n"),
        ("a.csv", "".join(f"{one.polarity},{one.text}\n" for one in OVERALL)),
        ("a.csv", f"{GOOD},tích cực\n{BAD},tiêu cực\n{PLAIN},trung tính\n"),
        ("a.txt", f"{GOOD}\tPOS\n{BAD}\tNEG\n{PLAIN}\tNEU\n"),
        ("a.txt", f"text,label\n{GOOD},1\n{BAD},-1\n{PLAIN},0\n"),
        ("a.tsv", f"Class\tData\n1\t{GOOD}\n-1\t{BAD}\n0\t{PLAIN}\n"),
        ("a.csv", f"Tháng 3;\n\ntext;label\n{GOOD};POS\n;\n{BAD};NEG\n{PLAIN};NEU\n;NEU\n"),
        ("a.csv", f"text,class,polarity\n{GOOD},VIP,POS\n{BAD},Eco,NEG\n{PLAIN},Eco,NEU\n"),
        ("a.csv", f"text,rating,polarity\n{GOOD},10,POS\n{BAD},2,NEG\n{PLAIN},7,NEU\n"),
        ("a.csv", f"text,price,size,label\n{GOOD},9000,XL,1\n{BAD},1,,-1\n{PLAIN},500,,0\n"),
        ("a.json", json.dumps([{"review": one.text, "label": one.polarity} for one in OVERALL])),
    ],
)
def test_polarity_however_laid_out(read, name, content):
    assert read(content, name) == OVERALL


@pytest.mark.parametrize(
    "content",
    [
        f"id,text,Ứng dụng,Phí,ghi chú\n1,{GOOD},tích cực,,xem lại\n2,{BAD},-,NEG,\n3,{PLAIN},,,\n",
        f"text,ứng dụng,phí,đã xem\n{GOOD},1,,1\n{BAD},,-1,0\n{PLAIN},,,1\n",
        f"text,aspects\n{GOOD},Ứng dụng: positive\n{BAD},{{PHÍ#Negative}};\n{PLAIN},{{OTHERS}};\n",
    ],
)
def test_aspects_however_laid_out(read, content):
    assert read(content) == BY_ASPECT


@pytest.mark.parametrize(
    "shape",
    [
        dict,
        lambda pairs: [list(pair) for pair in pairs],
        lambda pairs: [f"{aspect}#{polarity}" for aspect, polarity in pairs],
        lambda pairs: [{"aspect": aspect, "polarity": polarity} for aspect, polarity in pairs],
    ],
)
def test_aspects_in_json(read, shape):
    records = [json.dumps({"text": one.text, "aspects": shape(one.opinions)}) for one in BY_ASPECT]
    assert read("\n".join(records), "a.jsonl") == BY_ASPECT


def test_both_kinds_with_a_row_not_yet_labelled(read):
    content = f"review,polarity,Nội dung,OTHERS\n{GOOD},POS,POS,NEG\n{BAD},NEG,,\n{PLAIN},,,\n"
    assert read(content) == [
        Example(GOOD, "positive", (("NỘI DUNG", "positive"), ("OTHERS", "negative"))),
        Example(BAD, "negative", ()),
        Example(PLAIN),
    ]


def test_a_row_for_each_opinion(read):
    rows = [f"{GOOD},app,POS", f"{BAD},phí,NEG", ",app,NEU", f"{PLAIN},,NEU", f"{GOOD},phí,POS"]
    assert read("\n".join(["text,Khía cạnh,Cảm xúc", *rows])) == [
        Example(GOOD, opinions=(("APP", "positive"), ("PHÍ", "positive"))),
        Example(BAD, opinions=(("PHÍ", "negative"), ("APP", "neutral"))),
        Example(PLAIN, "neutral", ()),
    ]


def test_one_aspect_for_each_text_gives_the_overall_polarity_too(read):
    examples = read(f"sentence,sentiment,topic\n{GOOD},POS,app\n{GOOD},POS,app\n")
    assert examples == [Example(GOOD, "positive", (("APP", "positive"),))] * 2


@pytest.mark.parametrize("header", ["Thái độ", "Kết quả", "Đánh giá chung"])
def test_a_name_that_is_the_polarity_or_an_aspect(read, header):
    aspect = header.upper()
    assert read(f"text,{header},phí\n{GOOD},POS,\n{BAD},NEG,NEG\n")[0] == Example(
        GOOD, "positive", ()
    )
    assert read(f"text,{header},phí\n{GOOD},POS,\n{BAD},,NEG\n")[0].opinions == (
        (aspect, "positive"),
    )
    assert read(f"text,polarity,{header}\n{GOOD},NEU,POS\n") == [
        Example(GOOD, "neutral", ((aspect, "positive"),))
    ]


def test_every_sheet_is_read_and_a_slip_is_found_on_its_own(tmp_path):
    def save(label):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
            for name, one in zip(("An", "Bình", "Chi"), OVERALL, strict=True):
                sheet = workbook.add_worksheet(name)
                sheet.write_row(0, 0, ["review", "nhãn"])
                sheet.write_row(1, 0, [one.text, label if name == "Chi" else one.polarity])
        return tmp_path / "a.xlsx"

    assert read_labelled(save("NEU")) == OVERALL
    with pytest.raises(KhencheError, match="sheet 'Chi', row 2"):
        read_labelled(save("NUE"))


def test_stars_and_spam(read):
    content = f"Rating,Comment,Label,SpamLabel\n5,{GOOD},0,0\n2 sao,{BAD},1,2\n"
    assert read(content) == [Example(GOOD, rating=5, spam=False), Example(BAD, rating=2, spam=True)]


def test_marked_passages_end_with_their_text(read):
    record = {"text": "Pin trâu, pin nóng", "labels": [[0, 8, "PIN#POS"], [10, 20, "PIN#NEG"]]}
    [example] = read(json.dumps(record), "a.jsonl")
    assert example.opinions == (("PIN", "positive"), ("PIN", "negative"))
    assert example.passages == (
        Passage(0, 8, "PIN", "positive"),
        Passage(10, 18, "PIN", "negative"),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"text,label\n{GOOD},POS\n{BAD},negtive\n", r"row 3 \(record 2\).*'negtive'.*tích cực"),
        (f"Tháng 3,\ntext,label\n{GOOD},1\n,\n{BAD},2\n", r"row 5 \(record 2\)"),
        (f'text,label\n"{GOOD}\nlắm",POS\n{BAD},tệ\n', r"row 3, line 4 \(record 2\)"),
        (f"text,label\n{GOOD},vui\n{BAD},buồn\n", "row 2.*'vui'"),
        (f"text,app,phí\n{GOOD},POS,\n{BAD},,negatve\n", "row 3.*'phí'.*'negatve'"),
        (f"text,a,phí,b\n{GOOD},POS,,\n{BAD},,x,\n{PLAIN},,,NEU\n", "row 3.*'phí'.*'x'"),
        (f"text,aspect,polarity\n{GOOD},app,POS\n{BAD},phí,\n", "row 3.*PHÍ has no polarity"),
        ("text,stars\n" + f"{GOOD},5\n" * 9 + f"{BAD},55\n", "row 11.*1 to 5"),
        (f"text,label,stars\n{GOOD},POS,5\n{BAD},NEG,#REF!\n", "row 3.*1 to 5"),
        ("text,label\n" + f"{GOOD},1\n{BAD},0\n" * 5, "negative or neutral"),
        (f"text,a,b,c\n{GOOD},1,0,0\n{BAD},0,-1,0\n", "neutral or not mentioned"),
        (f"text,label,sentiment\n{GOOD},POS,NEG\n", "'label' and 'sentiment'"),
        (f"text,label 1,label 2\n{GOOD},POS,NEG\n", "'label 1'.*not named after an aspect"),
        (f"text,id\n{GOOD},7\n", "no labels.*'text', 'id'"),
        ("id,polarity\n7,POS\n", "review"),
        (
            "text,aspect,polarity\n" + f"{GOOD},dịch vụ,POS\n" * 10 + f"{BAD},dich vụ,NEG\n",
            "row 12.*slip for 'DỊCH VỤ'",
        ),
    ],
)
def test_a_slip_or_an_unclear_file_is_refused(read, content, message):
    with pytest.raises(KhencheError, match=rf"labels\.csv.*{message}"):
        read(content)


@pytest.mark.parametrize("labels", [[[9, 2, "PIN#POS"]], [[0, 3, "PIN#HAY"]], [7], [[0, 3]]])
def test_a_malformed_json_record_is_refused_with_its_line(read, labels):
    lines = [json.dumps({"text": GOOD, "labels": one}) for one in ([[0, 3, "PIN#POS"]], labels)]
    with pytest.raises(KhencheError, match=r"a\.jsonl, line 3 \(record 2\)"):
        read("\n\n".join(lines), "a.jsonl")


def test_a_workbook_with_a_title_and_numbers(tmp_path):
    def save(last):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            rows = [["Nhãn tháng 3"], [], ["Bình luận", "Nhãn"], [GOOD, 1], [], [BAD, -1]]
            for number, row in enumerate([*rows, [PLAIN, last]], 1):
                sheet.write_row(number, 1, row)
        return tmp_path / "a.xlsx"

    assert read_labelled(save("trung tính")) == OVERALL
    with pytest.raises(KhencheError, match=r"row 8 \(record 3\).*'2'"):
        read_labelled(save(2))
