from recipe.frames import fill_frames
from recipe.reading import parse_marked

FRAMES = """# then
(xưa|hồi đó)
# frames: the past
hotel N <then> <praise>, giờ {-<complaint>} (ạ|) {?sửa [<thing>] đi}
"""
MARKED = ["hotel P {+[hồ bơi] rộng}", "hotel N {-hỏng [quạt] rồi}"]  # invented


def test_a_clause_is_a_remark_only_where_its_frame_says_so(tmp_path):
    (path := tmp_path / "frames.txt").write_text(FRAMES, "utf-8")
    reviews = list(fill_frames(path, map(parse_marked, MARKED)))

    assert len({review.example.text for review in reviews}) == len(reviews) == 8
    for review in reviews:
        text, (complaint, request) = review.example.text, review.remarks
        assert text.startswith(("xưa hồ bơi rộng, giờ", "hồi đó hồ bơi rộng, giờ"))
        assert text[complaint.start : complaint.end] == "hỏng quạt rồi"
        assert text[slice(*complaint.target)] == "quạt"
        assert text[slice(*request.target)] in ("quạt", "hồ bơi")
