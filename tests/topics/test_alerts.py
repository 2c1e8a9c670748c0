import unicodedata

import polars as pl
import pytest

from khenche.topics import alerts, find_alerts, remark_frame


@pytest.fixture
def alerted(marked):
    """Each alert's quotes."""

    def search(*reviews, extra=None):
        results = marked(reviews)
        texts = [result.text for result in results]
        return {
            alert.name: [texts[row][start:end] for row, start, end in alert.passages]
            for alert in find_alerts(pl.Series(texts), remark_frame(results), extra)
        }

    return search


@pytest.mark.parametrize(
    ("review", "name"),
    [
        ("Ăn xong cả nhà nôn suốt đêm", "ngộ độc"),
        ("an xong bi ngo doc", "ngộ độc"),
        ("Không ngờ lại bị ngộ độc", "ngộ độc"),
        ("Cục sạc tự nhiên bốc khói", "cháy nổ"),
        ("Sờ vào vòi sen bị điện giật", "điện giật"),
        ("Sàn trơn làm mẹ tôi gãy cái tay", "chấn thương"),
        ("Không tốt, mặt sưng vù", "dị ứng"),
        ("Có con gián trong tô phở", "dị vật"),
        ("Tôi bị mất 5tr trong phòng", "trộm cắp"),
        ("Chuyển cọc xong thì bị chặn số", "lừa đảo"),
        ("Không phải hàng chính hãng", "hàng giả"),
        ("Nhai trúng miếng kim loại", "dị vật"),
        ("Kệ sập xuống trúng vai tôi", "chấn thương"),
        ("Tôi không hề giao dịch mà tài khoản bị trừ 15tr", "lừa đảo"),
        ("App hiện thông tin của người khác", "lộ thông tin"),
        ("Tài xế SÀM SỠ khách", "quấy rối"),
        ("Không có thảm làm mẹ tôi ngã", "chấn thương"),
        ("Trán con tôi rách một đường", "chấn thương"),
        ("Nhận cọc xong họ bỏ trốn", "lừa đảo"),
        ("Cháo nóng bắn lên người tôi", "chấn thương"),
        ("Vali bị bẻ khóa", "trộm cắp"),
        ("Bị giật điện thoại ngay trước cửa", "trộm cắp"),
        ("Nhìn như hàng giả", "hàng giả"),
        ("Hình như bé bị ngộ độc", "ngộ độc"),
        ("Cháo làm bé bị bỏng", "chấn thương"),
        ("Cục sạc nóng bốc khói nghi ngút", "cháy nổ"),
    ],
)
def test_one_report_is_enough(alerted, review, name):
    assert alerted(f"{{-{review}}}") == {name: [review]}


@pytest.mark.parametrize(
    "review",
    [
        "Không bị dị ứng",
        "ko bi kich ung hay noi man gi",
        "Mẫu này cháy hàng",
        "Ăn xong no ngất ngư",
        "Mình lục lọi trên mạng mới ra quán này",
        "Rình mãi mới có mã giảm",
        "Bé được làm lính cứu hỏa",
        "Mất 2 tiếng mới nhận được phòng",
        "Mất 500k tiền taxi",
        "Cứ sợ hàng giả",
        "Nếu bị dị ứng thì sao",
        "Chỉ muốn hất nước vào mặt",
        "Trộm vía dùng ổn",
        "Không hề làm da bị kích ứng",
        "Ghế bị gãy chân",
        "Mụn đầu trắng bớt sưng đỏ",
        "Mở lên là màn hình đen thui",
        "Tướng Tào Tháo yếu quá",
        "Bạn tôi đợi ở ngã tư",
        "Bóng đèn bị cháy",
        "Mì đút lò ngon bá cháy",
        "Áo ôm, nâng ngực",
        "Nhìn khách như ăn trộm",
        "Giá này thì như bị móc túi",
        "Xem hóa đơn mà cảm giác bị lừa",
        "Tô phở bốc khói nhưng nhạt",
        "Chè ngọt ngất",
        "Quần ôm đùi quá",
        "Leo dốc muốn gãy chân",
        "Đó chỉ là giả định",
        "Có con gián trong phòng",
        "Tôi vừa ăn. Xe xóc làm bé nôn",
        "Khách trả đủ tiền chứ có ăn quỵt đâu",
        "Vì mình dị ứng tôm nên phải đổi món",
        "Truyện có nhiều nhân vật lạ",
    ],
)
def test_denials_fears_and_idioms_are_none(alerted, review):
    assert alerted(f"{{-{review}}}") == {}


def test_praise_is_none_but_narration_is_read(alerted):
    assert alerted("{+Phim về lừa đảo rất hay}") == {}
    review = unicodedata.normalize("NFD", "{-Tệ}. 😡 Tối đó con tôi nhập viện!\nThế thôi")
    [[quote]] = alerted(review).values()
    assert unicodedata.normalize("NFC", quote) == "😡 Tối đó con tôi nhập viện!"


def test_a_word_of_many_uses_counts_only_in_a_complaint(alerted):
    assert alerted("Tuần trước da mình kích ứng. {+Bôi kem này là êm}") == {}
    assert alerted("{-Da mình kích ứng}") == {"dị ứng": ["Da mình kích ứng"]}
    assert alerted("Da mình kích ứng", extra={"Dị ứng": ("kích ứng",)}) != {}


def test_a_plot_is_no_incident_in_a_file_on_films(alerted):
    plot, real = "Cuối phim ông bố bị tai nạn", "Phim tạm. Tôi bị móc túi ngay trong rạp"
    assert alerted(plot, real, *["Phim hơi dài"] * 10) == {
        "trộm cắp": ["Tôi bị móc túi ngay trong rạp"]
    }
    assert "cháy nổ" in alerted("Bật phim lên thì tivi bốc khói", *["Phòng hơi nhỏ"] * 11)


def test_a_plot_is_no_incident_among_reviews_of_other_goods(alerted):
    book = "Tác giả viết dài. Cốt truyện chậm. Nhân vật chính bị tai nạn từ đầu"
    assert alerted(book, *["Áo hơi mỏng"] * 11) == {}
    assert alerted(f"{book}. Shop giao sách giả") == {"hàng giả": ["Shop giao sách giả"]}


def test_a_hospital_stay_is_an_injury_only_where_no_cause_is_named(alerted):
    assert list(alerted("{-Con tôi phải nhập viện}. {-Bác sĩ bảo bị ngộ độc}")) == ["ngộ độc"]
    assert list(alerted("{-Con tôi phải nhập viện}")) == ["chấn thương"]
    assert "chấn thương" in alerted("{-Shop lừa đảo}. {-Bôi xong phải nhập viện}")
    both = "{-Bị ngộ độc phải nhập viện}. {-Lúc về còn gãy tay}"
    assert alerted(both)["chấn thương"] == ["Lúc về còn gãy tay"]
    assert "Viện" in alerted("{-Bị ngộ độc phải nhập viện}", extra={"Viện": ("nhập viện",)})


def test_a_sentence_without_accents_is_read_in_a_review_with_them(alerted):
    review = "Phòng đẹp, nhân viên dễ thương. nhung an xong ca nha bi ngo doc"
    assert alerted(review) == {"ngộ độc": ["nhung an xong ca nha bi ngo doc"]}


def test_a_user_adds_kinds_and_phrases(alerted):
    extra = {"Kiện tụng": ("luật sư", "khoi kien"), "Ngộ độc": ("say sắn",)}
    reviews = "Tôi sẽ khởi kiện", "toi se goi luat su", "Bé bị say sắn", "Không cần luật sư"
    assert alerted(*reviews, extra=extra) == {
        "ngộ độc": ["Bé bị say sắn"],
        "Kiện tụng": ["Tôi sẽ khởi kiện", "toi se goi luat su"],
    }


def test_a_review_counts_once_and_null_texts_not_at_all():
    texts = pl.Series([None, "", "Lừa đảo. Đúng là lừa đảo"])
    [alert] = find_alerts(texts, remark_frame([]))
    assert (alert.rows, alert.label_en) == ((2,), "fraud")


def test_batches_change_nothing(alerted, monkeypatch):
    reviews = ["Tạm được", "ngộ", "độc", "", "50k ko đáng. Ăn xong bị  ngộ độc", "shop lua dao"] * 3
    whole = alerted(*reviews)
    assert whole == {"ngộ độc": ["Ăn xong bị  ngộ độc"] * 3, "lừa đảo": ["shop lua dao"] * 3}
    monkeypatch.setattr(alerts, "_BATCH", 30)
    assert alerted(*reviews) == whole
