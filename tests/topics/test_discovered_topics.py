import os
import random
import re
import subprocess
import sys
import unicodedata

import pytest

from khenche.topics import group_remarks, grouping
from khenche.topics.phrases import SIDE, data_lines
from khenche.topics.thesaurus import load_thesaurus

TELEVISION = ["[Tivi] hỏng", "[TV] không lên hình", "[ti vi] bi hu", "[tivi] bị hỏng rồi"]
FRIDGE = ["[Tủ lạnh] không lạnh", "[minibar] hỏng", "[tu lanh] ko chay"]


def rows(topics):
    return [topic.rows for topic in topics]


def test_wordings_of_one_thing_are_one_topic(remarks):
    television, fridge = group_remarks(remarks(TELEVISION + FRIDGE))
    assert (television.name, television.kind, television.count) == ("tivi hỏng", "complaint", 4)
    assert rows([television, fridge]) == [(0, 1, 2, 3), (4, 5, 6)]
    assert set(fridge.quotes) == {"Tủ lạnh không lạnh", "minibar hỏng", "tu lanh ko chay"}


def test_quotes_differ_in_more_than_case(remarks):
    (topic,) = group_remarks(remarks(["[Tivi] hỏng", "[tivi] hỏng", "[TV] không lên hình"]))
    assert sorted(map(str.lower, topic.quotes)) == ["tivi hỏng", "tv không lên hình"]


def test_a_name_is_what_a_person_would_write(remarks):
    reviews = ["k nhận đc [mã OTP]", "Không nhận được [mã OTP] gì cả", "chờ mãi [mã xác thực]"]
    [topic] = group_remarks(remarks(reviews))
    assert topic.name == "không nhận được mã OTP"


def test_a_complaint_is_not_named_with_the_praise_that_it_denies(remarks):
    [topic] = group_remarks(remarks(["[nhân viên] không được thân thiện lắm"] * 3))
    assert topic.name == "nhân viên không được thân thiện"


def test_scattered_verdicts_are_named_by_the_widest(remarks):
    verdicts = ["xấu", "xấu", "tệ", "chán", "tồi"]
    [topic] = group_remarks(remarks(f"[diễn viên] {verdict}" for verdict in verdicts))
    assert topic.name == "diễn viên tệ"


def test_a_missing_tone_is_no_other_word(remarks):
    reviews = ["không [đăng nhập] được", "lỗi [đăng nhâp] hoài", "chả [đăng nhap] nổi"]
    assert rows(group_remarks(remarks(reviews))) == [(0, 1, 2)]


def test_a_time_of_the_stay_is_not_what_is_blamed(remarks):
    reviews = ["lúc nhận phòng [tivi] hỏng"] * 3 + ["lúc nhận phòng phải chờ lâu"] * 3
    assert sorted(rows(group_remarks(remarks(reviews)))) == [(0, 1, 2), (3, 4, 5)]


def test_it_tells_what_else_is_said(remarks):
    [topic] = group_remarks(remarks(["[hồ bơi] bẩn"] * 5 + ["[bể bơi] hơi nhỏ"] * 2))
    assert (topic.name, topic.said) == ("hồ bơi bẩn", ("nhỏ",))


def test_a_thing_is_named_with_the_fault_that_follows_it_at_a_distance(remarks):
    ends = ["của tập này làm người xem hụt hẫng", "xem xong thấy hụt hẫng", "phải xem lại"]
    [topic] = group_remarks(remarks(f"[cái kết] {end}" for end in ends * 3))
    assert topic.name == "cái kết hụt hẫng"


def test_a_syllable_of_many_senses_is_no_topic_unless_the_remarks_agree(remarks):
    scattered = ["[nước mình] thua xa", "[nước này] kỳ", "[nước kia] hơn", "hết [nước] nói"]
    assert group_remarks(remarks(scattered * 2)) == ()
    assert [one.name for one in group_remarks(remarks(["[nước] bẩn"] * 4))] == ["nước bẩn"]


def test_verdicts_and_swearing_form_no_topic(remarks):
    reviews = ["Quá tệ", "[app] như cứt", "đm chán vl", "[Sản phẩm] kém", "{+Tuyệt vời}", "{+ok}"]
    assert group_remarks(remarks(reviews * 10)) == ()


def test_a_topic_needs_three_reviews_not_three_remarks(remarks):
    assert group_remarks(remarks(["{-[wifi] yếu}, {-[wifi] chậm}", "[wifi] kém"])) == ()


def test_each_kind_has_its_own_topic(remarks):
    reviews = ["{-không có [thang máy]}", "{?nên thêm [thang máy]}", "{+[thang máy] nhanh}"]
    assert [(topic.kind, topic.name) for topic in group_remarks(remarks(reviews * 3))] == [
        ("complaint", "không có thang máy"),
        ("request", "thêm thang máy"),
        ("praise", "thang máy nhanh"),
    ]


def test_a_wide_thing_is_parted_by_what_is_said(remarks):
    reviews = ["[toilet] dơ", "[nhà vệ sinh] bẩn"] * 3 + ["[phòng tắm] chật", "[wc] nhỏ"] * 2
    assert rows(group_remarks(remarks(reviews))) == [(0, 1, 2, 3, 4, 5), (6, 7, 8, 9)]


def test_dirt_on_things_too_rare_for_a_topic_is_one_topic(remarks):
    reviews = ["[khăn] bẩn", "[rèm] dơ", "[ấm đun] bẩn", "[tivi] nhỏ", *["[hồ bơi] bẩn"] * 3]
    assert sorted(rows(group_remarks(remarks(reviews)))) == [(0, 1, 2), (4, 5, 6)]


def test_topics_that_come_to_one_name_are_one(remarks):
    reviews = ["[diễn viên] đơ"] * 4 + ["[diễn xuất] tệ", "đơ quá"]
    assert [(one.name, one.count) for one in group_remarks(remarks(reviews))] == [
        ("diễn viên đơ", 6)
    ]


def test_a_small_space_is_a_small_place(remarks):
    assert rows(group_remarks(remarks(["[quán] nhỏ", "[không gian] chật"] * 4))) == [(*range(8),)]


def test_a_fault_that_few_state_is_not_the_name(remarks):
    reviews = [f"[ban công] kiểu {number}" for number in range(36)]
    [topic] = group_remarks(remarks([*reviews, *["[ban công] nhìn mà thấy cũ"] * 2]))
    assert topic.name == "ban công"


@pytest.mark.parametrize(
    ("stated", "name"),
    [
        (["[giường] nhỏ"] * 8, "giường nhỏ"),
        (["[giường] nhỏ"] * 3, "giường"),
        (["[giường] nhỏ"] * 3 + ["[giường] tệ"], "giường tệ"),
        (["[giường] nhỏ"] * 4 + ["[giường] cứng"] * 2, "giường nhỏ, cứng"),
        (["không có [giường]"] * 4 + ["[giường] cứng"] * 2, "giường cứng hoặc không có"),
    ],
)
def test_one_fault_names_a_thing_only_if_a_quarter_of_its_remarks_state_it(remarks, stated, name):
    others = [f"[giường] kiểu {number}" for number in range(24 - len(stated))]
    assert [one.name for one in group_remarks(remarks(stated + others))] == [name]


def test_a_fault_is_not_named_after_a_dish_that_few_remarks_have(remarks):
    reviews = ["[cháo] lạt"] * 2 + ["lạt quá"] * 14 + [f"món số {n} nhạt" for n in range(40)]
    [topic] = group_remarks(remarks(reviews))
    assert "cháo" not in topic.name


def test_a_request_is_named_by_what_it_asks_for(remarks):
    reviews = ["{?có [quạt] thì tuyệt}", "{?nên thêm [quạt]}", "{?có [quạt] sẽ tốt}"] * 2
    reviews += ["{?mong app mượt hơn}", "{?mong sớm xử lý}", "{?mong làm nhanh}"] * 3
    assert [one.name for one in group_remarks(remarks(reviews))] == ["thêm quạt", "mượt hơn"]


def test_a_booking_is_blamed_only_where_it_went_wrong(remarks):
    reviews = ["đặt phòng có [tivi] mà tivi hỏng", "đặt phòng rồi mà báo hết phòng"] * 3
    assert sorted(rows(group_remarks(remarks(reviews)))) == [(0, 2, 4), (1, 3, 5)]


def test_a_hint_counts_only_where_the_file_bears_it_out(remarks):
    assert rows(group_remarks(remarks([*TELEVISION, "ít [kênh] quá"]))) == [(0, 1, 2, 3, 4)]
    assert rows(group_remarks(remarks([*FRIDGE, "ít [kênh] quá"]))) == [(0, 1, 2)]


def test_things_beyond_the_thesaurus_are_found_by_their_targets(remarks):
    faults = ["bị lỏng", "rung lắc", "hỏng", "hư rồi"]
    reviews = [f"[{thing}] {fault}" for thing in ("xà đơn", "bao cát") for fault in faults]
    found = {topic.name: topic.rows for topic in group_remarks(remarks(reviews))}
    assert found == {"xà đơn hỏng": (0, 1, 2, 3), "bao cát hỏng": (4, 5, 6, 7)}


@pytest.mark.parametrize("retype", [str.upper, lambda text: unicodedata.normalize("NFD", text)])
def test_typing_changes_nothing(remarks, retype):
    topics = group_remarks(remarks(map(retype, TELEVISION + FRIDGE)))
    assert rows(topics) == [(0, 1, 2, 3), (4, 5, 6)]
    assert topics[0].name == "tivi hỏng"


def test_remarks_beyond_the_sample_are_placed_too(remarks, monkeypatch):
    frame = remarks((TELEVISION + FRIDGE) * 30)
    whole = group_remarks(frame)
    monkeypatch.setattr(grouping, "_SAMPLE", 20)
    assert rows(group_remarks(frame)) == rows(whole)


def test_any_text_gives_well_formed_topics(remarks):
    chance = random.Random(0)
    parts = re.split(" ", "tivi không bị 50k 😡 , . \u0301 \u200b hỏng giao chậm xà đơn ＴＶ ß 4G")
    reviews = [
        "{{{}[{}] {}}}".format(
            chance.choice("+-?="), *(" ".join(chance.choices(parts, k=k)) for k in (2, 4))
        )
        for _ in range(400)
    ]
    frame = remarks(reviews)
    topics = group_remarks(frame, {"Của tôi": ("😡 tivi", "4G")})
    assert len({(topic.kind, topic.name) for topic in topics}) == len(topics) > 5
    for topic in topics:
        own = frame[topic.remarks]
        assert topic.name.strip() and topic.phrases
        assert set(own["kind"]) == {topic.kind}
        assert tuple(own["row"].unique().sort()) == topic.rows


def test_every_run_gives_the_same_answer(remarks, tmp_path):
    things = ["xà đơn", "bao cát", "tivi", "thảm tập", "nhân viên", "giao hàng", "phòng"]
    faults = ["cũ", "bẩn", "hỏng", "chậm", "không có", "hôi"]
    frame = remarks(f"[{thing}] {fault}" for thing in things for fault in faults * 2)
    frame.write_parquet(tmp_path / "remarks.parquet")
    program = (
        "import polars, khenche.topics as t;"
        "print(ascii(t.group_remarks(polars.read_parquet('remarks.parquet'), {'A': ('tv',)})))"
    )
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", program], cwd=tmp_path, env=environment, text=True
        )
        assert printed.strip() == ascii(group_remarks(frame, {"A": ("tv",)}))


def test_the_thesaurus_refers_only_to_lines_that_it_has():
    known = load_thesaurus()
    keys = [name for _, name, _ in data_lines("subjects.txt")]
    lines = {*keys, *known.broad.values(), *known.qualities.values()}
    sides = {side for first, own in known.rules.pairs.items() for side in (first, *dict(own))}
    related = {line for key, own in known.families.items() for line in (key, *own)}
    assert len(keys) + len({*known.broad.values(), *known.qualities.values()}) == len(lines)
    assert {side for side in sides if side[0] != SIDE} | related | {
        *known.names,
        *known.members.values(),
    } <= lines


@pytest.mark.parametrize(
    ("topic", "stray"),
    [
        ("Tự nhiên bị trừ [tiền]", "Tạm trừ đi một sao"),
        ("[Phòng] cách âm kém", "[Nhân viên] nói chuyện cộc lốc"),
        ("Không tải được [game]", "Đừng ai tải về"),
        ("[Wifi] yếu", "[Tai nghe] kết nối chập chờn"),
        ("[Giá] quá cao", "Toàn trò hù rẻ tiền"),
        ("Không đổi được [mật khẩu]", "Không hợp nên pass lại"),
    ],
)
def test_a_word_in_another_sense_joins_no_topic(remarks, topic, stray):
    assert rows(group_remarks(remarks([topic] * 3 + [stray]))) == [(0, 1, 2)]


def test_a_things_own_syllable_is_no_fault_of_it(remarks):
    reviews = ["[Tủ lạnh] không ai lau", "[Tủ lạnh] để không", "[Tủ lạnh] kêu không ngừng"]
    (topic,) = group_remarks(remarks([*reviews, "Không ưa nổi [tủ lạnh]"]))
    assert topic.name == "tủ lạnh"
