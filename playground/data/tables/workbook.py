"""The rows of a sheet of an Excel workbook."""

import datetime
import io
from typing import BinaryIO

from playground.data.progress import Progress
from playground.data.tables.rows import Row
from playground.errors import InputError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_WORKBOOK_BYTES = 100_000_000
MAX_SHEET_CELLS = 30_000_000

_TOO_LARGE = (
    f"a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
    "Delete any stray cell far from the table, or save it as CSV."
)


def read_sheet(file: BinaryIO, chosen: str | None, progress: Progress) -> tuple[list[Row], str, tuple[str, ...]]:
    """The rows of a workbook's chosen sheet, or else its first real table; that sheet's name; and every sheet's."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if file.seek(0, io.SEEK_END) > MAX_WORKBOOK_BYTES:
        raise InputError(f"the limit for a workbook is {MAX_WORKBOOK_BYTES / 1e6:,.0f} MB. Save it as CSV.")
    try:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listed)
        if chosen not in (None, *names):
            raise InputError(f'it has no sheet "{chosen}". Its sheets are {", ".join(names)}.')
        visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in ([chosen] if chosen else visible or names)
        ]
        if not sheets:
            raise InputError("it has no sheet of cells.")
        sizes = [sheet.height * (sheet.width - 1) for sheet in sheets]
        sheet = next(
            sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 4 or size == max(sizes)
        )
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise InputError(_TOO_LARGE)
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise InputError(_TOO_LARGE) from None
        raise InputError("it is not a workbook that can be read. It may be damaged, locked or a zip archive.") from None
    rows = []
    for line, cells in enumerate(sheet.iter_rows(), 1):
        if line % 500 == 0:
            progress(line / (sheet.total_height + 1))
        rows.append(Row(line, [_cell_text(cell) for cell in cells]))
    return rows, sheet.name, names


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.2340 cannot be taken for 1,234
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)
