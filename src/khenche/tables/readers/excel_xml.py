"""What an .xlsx file holds beside its values, which fastexcel does not give.

That is merged cells, number formats and error cells. A sheet's XML can take gigabytes, so it is
searched piece by piece and never parsed.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from khenche.tables.source import Source

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_CELLS = 200_000_000
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+\d+)"[^>]*(?<!/)><(?!/c)')
_MERGE = re.compile(rb'<mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_NUMBER = re.compile(rb'<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>')
_ERROR = re.compile(rb'<c( r="\w+")[^>]* t="e"[^>]*(?<!/)>(?:<f[^>]*(?<!/)>([^<]*)</f>)?.*?</c>')
# Excel takes "- Phòng sạch" for a formula, which has no value.
_TYPED_TEXT = re.compile(r"(?!.*(\w\(|!\$?[A-Z]|\b[A-Z]+\$?\d))([-+]\s*[^\W\d]|[^\W\d]+ [^\W\d])")
_TWO_WORDS = re.compile(r"[-+]\s*[^\W\d]+ [^\W\d]")  # as no real formula starts
_PLAIN = ("", "General", "@")
_BUILT_IN_FORMATS = {
    "1": "0",
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "9": "0%",
    "10": "0.00%",
    "14": "m/d/yy",  # Excel shows these two as the reader's country writes dates.
    "22": "m/d/yy h:mm",
    "17": "mmm-yy",
    "20": "h:mm",
    "37": "#,##0_);(#,##0)",
    "46": "[h]:mm:ss",
}

Cell = tuple[int, int]  # row and column, from 0


class Looks(NamedTuple):
    merges: list[tuple[Cell, Cell]]
    number_formats: dict[int, str]


def inspect(source: Source) -> tuple[bytes, dict[str, Looks]]:
    """The workbook without its error cells, which fastexcel may refuse, and each sheet's looks."""
    content = source.path.read_bytes()
    if not content.startswith(b"PK"):
        return content, {}
    with zipfile.ZipFile(BytesIO(content)) as archive:
        _check_archive(archive, source)
        if "xl/workbook.xml" not in archive.namelist():
            return content, {}
        formats, looks, faulty = _style_formats(archive), {}, set()
        for name, path in _sheet_paths(archive).items():
            _check_grid(archive, path, source)
            looks[name] = found = Looks([], {})
            for index, piece in enumerate(_pieces(archive, path)):
                if not index:
                    found.number_formats.update(_column_formats(piece[:500_000], formats))
                found.merges.extend((_cell(a), _cell(b)) for a, b in _MERGE.findall(piece))
                faulty |= {path} if b' t="e"' in piece else set()
        return _without_errors(archive, faulty) if faulty else content, looks


def _check_archive(archive: zipfile.ZipFile, source: Source) -> None:
    if not any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist()):
        raise source.archive_refusal()
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise source.refusal(
            "{file} unpacks to more than the limit of {limit} GB. Save the reviews as CSV.",
            code="workbook_too_large",
            limit=MAX_UNPACKED_BYTES // 10**9,
        )


def _check_grid(archive: zipfile.ZipFile, path: str, source: Source) -> None:
    """Refuse what would fill the memory. The stated size also counts cells with only a colour."""
    with archive.open(path) as part:
        stated = _DIMENSION.search(part.read(4096))
    last = _cell(stated[1]) if stated else (0, 0)
    if (last[0] + 1) * (last[1] + 1) <= MAX_CELLS:
        return
    rows = columns = 0
    for piece in _pieces(archive, path):
        for row, column in map(_cell, _FILLED_CELL.findall(piece)):
            rows, columns = max(rows, row + 1), max(columns, column + 1)
        if rows * columns > MAX_CELLS:
            raise source.refusal(
                "A sheet of {file} reaches cell {cell}, past the limit of {limit:,} cells. "
                "Copy the reviews to a new workbook.",
                code="sheet_too_large",
                cell=xl_rowcol_to_cell(rows - 1, columns - 1),
                limit=MAX_CELLS,
            )


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    return {
        sheet.get("name", ""): "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }


def _style_formats(archive: zipfile.ZipFile) -> list[str]:
    """The number format of each cell style."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    own = {f.get("numFmtId"): f.get("formatCode") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    numbers = [style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return [own.get(number) or _BUILT_IN_FORMATS.get(number, "") for number in numbers]


def _column_formats(xml: bytes, formats: list[str]) -> dict[int, str]:
    """The format that most of each column's numbers have."""
    by_style = dict(enumerate(formats))
    counts = Counter(
        (name, by_style.get(int(style or 0), "")) for name, style in _NUMBER.findall(xml)
    )
    usual = dict(pair for pair, _ in reversed(counts.most_common()))
    return {_cell(name + b"1")[1]: code for name, code in usual.items() if code not in _PLAIN}


def _without_errors(archive: zipfile.ZipFile, faulty: set[str]) -> bytes:
    with zipfile.ZipFile(copy := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for path in archive.namelist():
            with target.open(path, "w", force_zip64=True) as part:
                for piece in _pieces(archive, path):
                    part.write(_ERROR.sub(_mended, piece) if path in faulty else piece)
    return copy.getvalue()


def _mended(error: re.Match[bytes]) -> bytes:
    formula = (error[2] or b"").decode()
    if _TWO_WORDS.match(formula) or (b"#NAME?" in error[0] and _TYPED_TEXT.match(formula)):
        return b'<c%s t="inlineStr"><is><t>%s</t></is></c>' % (error[1], error[2])
    return b""


def _pieces(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    """A part's bytes, cut between rows."""
    rest = b""
    with archive.open(path) as part:
        while block := part.read(4_000_000):
            rows, end, after = block.rpartition(b"</row>")
            yield rest + (rows + end or after)
            rest = after if end else b""
    yield rest


def _cell(name: bytes) -> Cell:
    row, column = xl_cell_to_rowcol(name.decode())
    return row, column
