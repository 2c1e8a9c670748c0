"""Every review in these tests is invented."""

import csv
import io

import pytest
import xlsxwriter

REVIEWS = [
    "Phòng rất bẩn, ga giường có mùi hôi khó chịu.",
    "Nhân viên lễ tân thân thiện; khách sạn gần biển, rất tiện đi lại.",
    'Bữa sáng "tạm được", ít món\nnhưng hồ bơi rất đẹp 👍',
    "",
    "=Giá phòng quá đắt so với chất lượng",
    "Khách sạn sạch sẽ, phòng rộng, sẽ quay lại",
]


@pytest.fixture
def reviews():
    return list(REVIEWS)


@pytest.fixture
def rows():
    """A header, and rows whose values a careless reader would change."""
    body = [
        [f"00{index}", text, str(index % 5 + 1), f"{12345678901234567890 + index}"]
        for index, text in enumerate(REVIEWS)
    ]
    return [["Mã đơn", "Nội dung", "Số sao", "id"], *body]


@pytest.fixture
def save(tmp_path):
    """Save text, bytes or rows under a name."""

    def save(content, name="reviews.csv", *, encoding="utf-8", **dialect):
        if isinstance(content, list):
            csv.writer(text := io.StringIO(), **dialect).writerows(content)
            content = text.getvalue()
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def save_workbook(tmp_path):
    def save(**sheets):
        path = tmp_path / "reviews.xlsx"
        options = {"default_date_format": "dd/mm/yyyy", "strings_to_formulas": False}
        with xlsxwriter.Workbook(path, options) as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for index, row in enumerate(rows):
                    sheet.write_row(index, 0, row)
        return path

    return save
