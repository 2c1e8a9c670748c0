import pytest

from khenche import KhencheError
from khenche.topics import group_remarks, parse_topic_list, read_topic_list, write_topic_list


def found(frame, text):
    topics = group_remarks(frame, parse_topic_list(text), discover=False)
    return {(topic.name, topic.kind): topic.rows for topic in topics}


def test_a_topic_comes_back_as_typed_for_each_kind(remarks):
    frame = remarks(["{+ship nhanh}", "{-shipper thô lỗ}", "{=vận chuyển tạm}", "{-áo xấu}"])
    assert found(frame, "GIAO hàng (2024): ship, vận chuyển") == {
        ("GIAO hàng (2024)", "complaint"): (1,),
        ("GIAO hàng (2024)", "praise"): (0,),
        ("GIAO hàng (2024)", "neutral"): (2,),
    }


@pytest.mark.parametrize("line", ["Lạnh quá: điều hòa", "Lạnh quá: dieu hoa", "Lạnh quá: ĐIỀU HOÀ"])
def test_other_wordings_are_found(remarks, line):
    frame = remarks(["[máy lạnh] hư", "may lanh yeu", "[điều hoà] kêu", "[tủ lạnh] hư"])
    assert found(frame, line) == {("Lạnh quá", "complaint"): (0, 1, 2)}


def test_a_wide_topic_takes_in_its_members(remarks):
    frame = remarks(["[phở] chán", "[sinh tố] dở", "[wifi] yếu"])
    assert found(frame, "Bếp: đồ ăn\nBar: đồ uống") == {
        ("Bếp", "complaint"): (0,),
        ("Bar", "complaint"): (1,),
    }


def test_a_member_counts_beside_another_topic_unless_it_has_its_own(remarks):
    frame = remarks(["[phở] đắt", "[bún] chán"])
    assert found(frame, "Bếp: đồ ăn\nGiá\nBún") == {
        ("Bếp", "complaint"): (0,),
        ("Giá", "complaint"): (0,),
        ("Bún", "complaint"): (1,),
    }


def test_a_topic_takes_in_related_things_unless_they_have_their_own(remarks):
    frame = remarks(["[pin] yếu", "[sạc] hỏng"])
    assert found(frame, "Pin") == {("Pin", "complaint"): (0, 1)}
    assert found(frame, "Pin\nSạc") == {("Pin", "complaint"): (0,), ("Sạc", "complaint"): (1,)}


@pytest.mark.parametrize("review", ["{-.}", "{=tạm}", "{-\u200b}"])
def test_remarks_with_no_telling_word_match_nothing(remarks, review):
    assert group_remarks(remarks([review]), {"Pin": ("sạc",), "\u200b": ()}) == ()


def test_a_phrase_inside_another_word_is_no_match(remarks):
    assert found(remarks(["đánh giá 1 sao", "mắc quá"]), "Giá") == {("Giá", "complaint"): (1,)}


def test_a_word_is_learned_from_the_company_it_keeps(remarks):
    frame = remarks(["[xà đơn] ở khu calis lỏng"] * 12 + ["[calis] chán", "[bao cát] rách"])
    assert found(frame, "Xà: xà đơn")["Xà", "complaint"] == tuple(range(13))


def test_two_topics_that_the_thesaurus_takes_for_one_stay_apart(remarks):
    frame = remarks(["có gián", "nhiều muỗi"])
    assert found(frame, "Gián\nMuỗi") == {("Gián", "complaint"): (0,), ("Muỗi", "complaint"): (1,)}


def test_the_other_remarks_still_form_topics(remarks):
    topics = group_remarks(remarks(["[wifi] yếu"] * 4 + ["[tivi] hỏng"] * 3), {"TV": ("tivi",)})
    assert [(topic.name, topic.named) for topic in topics] == [("TV", True), ("wifi yếu", False)]


def test_saved_topics_find_the_same_reviews(remarks, tmp_path):
    reviews = ["[tivi] hỏng", "[TV] hư", "[giao hàng] chậm", "[ship] hơi lâu", "[xà đơn] lỏng"]
    frame = remarks([*reviews, "[toilet] dơ", "[toilet] chật", "[phòng] cũ"] * 4)
    topics = group_remarks(frame)
    write_topic_list(topics, tmp_path / "topics.txt")
    again = group_remarks(frame, read_topic_list(tmp_path / "topics.txt"), discover=False)
    assert [(one.name, one.rows) for one in again] == [(one.name, one.rows) for one in topics]


def test_a_list_is_read_as_people_type_it(tmp_path):
    lines = "# mine", "", " Giao hàng : ship; vận chuyển,,", "Giá", "Giao hàng: giờ giao"
    typed = "\r\n".join([*lines, "Pin\tsạc\tpin"])
    (tmp_path / "topics.txt").write_bytes(typed.encode("utf-8-sig"))
    assert read_topic_list(tmp_path / "topics.txt") == {
        "Giao hàng": ("ship", "vận chuyển", "giờ giao"),
        "Giá": ("Giá",),
        "Pin": ("sạc", "pin"),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# nothing\n", "names nothing"),
        (b"Pin: sac\n: ship", "line 2, has no name"),
        (b"ship, giao", "line 1, has no colon"),
        ("Giá: rẻ".encode("utf-16"), "not UTF-8"),
        (b"\n".join(b"t%d" % number for number in range(501)), "the limit is 500"),
        (None, "Cannot read"),
    ],
    ids=range(6),
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, content, message):
    if content:
        (tmp_path / "topics.txt").write_bytes(content)
    with pytest.raises(KhencheError, match=message):
        read_topic_list(tmp_path / "topics.txt")
