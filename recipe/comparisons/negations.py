"""Each quality in each form of predicate, since "không … như" may praise or blame.

Reviews hold too few of these to show that the label turns on the quality. The words were written
and sorted by a language model.
"""

import random
from collections.abc import Iterator

from recipe.comparisons.examples import MarkedText, unmarked

_GOOD = """
ngon, đẹp, tốt, rẻ, sạch, sạch sẽ, rộng rãi, thoáng, thoáng mát, yên tĩnh, tiện, tiện nghi, sang,
sang trọng, hiện đại, ấm cúng, lung linh, xinh, xịn, ổn, ok, ưng, thích, tuyệt, tuyệt vời, xuất
sắc, hoàn hảo, đặc sắc, đặc biệt, hấp dẫn, ấn tượng, thú vị, hay, thơm, tươi, giòn, đậm đà, vừa
miệng, hợp khẩu vị, nóng hổi, đa dạng, phong phú, đầy đủ, đầy đặn, chất lượng, bắt mắt, nhiệt tình,
niềm nở, vui vẻ, thân thiện, chu đáo, lịch sự, dễ thương, chuyên nghiệp, tận tình, nhanh nhẹn, cẩn
thận, bền, chắc chắn, dày dặn, mềm mại, mịn, êm, mượt, nét, rõ, mạnh, trâu, ổn định, hiệu quả,
thoải mái, dễ chịu, dễ dùng, an toàn, uy tín, hợp lý, tiết kiệm, chuẩn
"""
_BAD = """
tệ, dở, xấu, tồi, chán, đắt, mắc, đắt đỏ, chát, bẩn, dơ, hôi, ồn, ồn ào, chật, chật chội, bí, ngột
ngạt, cũ kỹ, xuống cấp, bất tiện, xô bồ, ngấy, ngán, tanh, mặn, nhạt nhẽo, khô, bở, nguội, ngọt
gắt, khó ăn, nhiều dầu mỡ, chậm, chậm chạp, lề mề, khó chịu, cẩu thả, sơ sài, nghèo nàn, thô, ọp
ẹp, dễ hỏng, mờ, rè, lag, giật, nóng máy, hao pin, yếu, bết, nhờn, rít, nặng mùi, khó dùng, rắc
rối, phức tạp
"""
# A predicate, with its label for a good quality and for a bad one.
_FORMS = [
    ("{quality} hơn", "COM+", "COM-"),
    ("ít {quality} hơn", "COM-", "COM+"),
    ("{no} {quality} như", "COM-", "COM+"),
    ("{no} {quality} bằng", "COM-", "COM+"),
    ("{no} {quality} hơn", "EQL", "EQL"),
]
_NO = "không, không, không, ko, k, chẳng, không được, ko đc, không hề, không còn, chưa, không quá"
_OPENINGS = ", , thấy, nói chung, nhưng, <ở đây>, <loại này>, <lần này>, (hàng), (đồ ăn), (phòng)"
_OBJECTS = """
chỗ khác, mấy quán khác, các loại khác, bên kia, lần trước, trước, mọi khi, mong đợi, mình nghĩ,
mình tưởng, mọi người nói, review, quảng cáo, trong hình, ở nhà, cái cũ
"""
_ENDINGS = ", , ., ., đâu, nha, là mấy"


def negated() -> Iterator[MarkedText]:
    draw = random.Random(0)
    for side, qualities in enumerate((_GOOD, _BAD)):
        for quality in _listed(qualities):
            for form, *labels in _FORMS:
                no, opening, object_, ending = (
                    draw.choice(_listed(one)) for one in (_NO, _OPENINGS, _OBJECTS, _ENDINGS)
                )
                predicate = form.format(no=no, quality=quality)
                line = f"{opening} [{predicate}] {{{object_}}} {ending}"
                yield unmarked(line.strip(), labels[side])


def _listed(text: str) -> list[str]:
    return [" ".join(one.split()) for one in text.split(",")]
