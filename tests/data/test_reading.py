"""A table as people really save it reads as the clean one does."""

import datetime
import gzip
import math
import os
import random
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from playground.data import content, read_preview
from playground.data.tables import columnar, table
from playground.data.tables.cells import any_quantity, quantity, tidy
from playground.data.tables.column import Column
from playground.errors import InputError
from playground.experiment import Data

NAMES = ["length", "mass", "place", "kind"]
ROWS = [
    [5.1, 1200.0, "Köln", "oak"],
    [4.25, 950.0, "New York", "elm"],
    [None, 3100.0, "Köln", "oak"],
    [-0.5, 12500.0, "Köln", "ash"],
    [6.0, 870.0, "New York", "elm"],
    [7.75, 2200.0, "New York", "ash"],
    [3.5, 1800.0, "Köln", "oak"],
    [2.5, 640.0, "New York", "elm"],
]


def written(separator=",", number="{:g}".format, text=str, missing="", header=True, end="\n"):
    def cell(value):
        return missing if value is None else text(value) if isinstance(value, str) else number(value)

    return "".join(separator.join(map(cell, row)) + end for row in [NAMES] * header + ROWS)


def german(value):
    return f"{value:,g}".translate(str.maketrans(".,", ",."))


def rows_of(preview):
    def values(profile):
        if profile.type == "number":
            return [None if math.isnan(number) else number for number in profile.column.numbers]
        return [profile.column.labels.names[code] for code in profile.column.labels.codes]

    return [list(row) for row in zip(*map(values, preview.columns), strict=True)]


def cells_of(preview):
    return [[column.text(row) for column in preview.table.columns] for row in range(preview.rows)]


def read(path, **choices):
    return read_preview(Data(source=path, **choices))


CLEAN = written()
HEAD, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
FORMS = {
    "clean": CLEAN,
    "semicolons": written(";"),
    "tabs": written("\t"),
    "bars": written("|"),
    "markdown": written(" | ", end=" |\n| ").replace("\n", "\n|---|---|---|---|\n", 1).join(["| ", ""]),
    "crlf": written(end="\r\n"),
    "cr": written(end="\r"),
    "doubled cr": written(end="\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": written("\t", end="\r\n").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ö", "o\u0308", 1),
    "decimal commas": written(";", german),
    "decimal commas and tabs": written("\t", german),
    "quoted decimal commas": written(number=lambda value: f'"{german(value)}"'),
    "thousands commas": written(number=lambda value: f'"{value:,g}"'),
    "thousands spaces": written(";", lambda value: german(value).replace(".", "\u202f")),
    "money": written(number=lambda value: f'"${value:,.2f}"' if value > 0 else f"(${-value})"),
    "units": written(number="{:g} kg".format),
    "exponents": written(number="{:.4E}".format),
    "all quoted": written(number='"{}"'.format, text='"{}"'.format),
    "padded": written(" , "),
    "padded quotes": written(", ", text='"{}" '.format),
    "trailing separators": written(end=",\n"),
    "trailing separator in the header": HEAD.replace("\n", ",\n") + BODY,
    "trailing separators in the rows": HEAD + BODY.replace("\n", ",\n"),
    "blank lines": "\n" + written(end="\n\n") + "  \n,,,\n",
    "title": "Trees\n\n" + CLEAN,
    "title with a comma": "Trees, by place\n" + CLEAN,
    "padded title": "Trees,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-01-02\nRows,8\nBy,the lab\n\n" + CLEAN,
    "comments": '# a 5" trunk, felled\n#second\n' + HEAD + LINES[0] + "# later\n" + "".join(LINES[1:]),
    "commented header": "# " + CLEAN,
    "separator line": "sep=;\n" + written(";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "group names": "size,size,about,about\n" + CLEAN,
    "row of dashes": HEAD + "-,-,,\n" + BODY,
    "true minus signs": CLEAN.replace("-", "−"),
    "units row": HEAD + "m,kg,,\n" + BODY,
    "repeated header": HEAD + "".join(LINES[:4]) + HEAD + "".join(LINES[4:]),
    "total": CLEAN + "Total,23260,,\n",
    "footer": CLEAN + "\nSource: a survey\n",
    "aligned": written("", "{:<10g}".format, "{:<10}".format, "?         "),
    "aligned with blanks": written("", "{:>10g}".format, "{:>10}".format, " " * 10),
    "doubled tabs": written("\t", missing="?").replace("950\t", "950\t\t"),
    "single spaces": written(" ", text='"{}"'.format, missing="NA"),
    "aligned decimal commas": written("", lambda value: f"{german(value):10}", "{:<10}".format, "?         "),
    **{f"missing as {mark}": written(missing=mark) for mark in ("?", "NA", "n/a", "NaN", "null", "None", "-", "#N/A")},
}


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """Large files take another route, a piece at a time."""
    if request.param == "large":
        monkeypatch.setattr(table, "LARGE", 0)
        monkeypatch.setattr(columnar, "_PIECE", 800)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(saved, either_size, form):
    preview = read(saved(FORMS[form]))
    assert [profile.name for profile in preview.columns] == NAMES
    assert rows_of(preview) == ROWS


@pytest.mark.parametrize("above", ["", "Trees\n", "# trees\n", "8,3,oak,elm\n", "Trees,,,\n"])
def test_no_header(saved, either_size, above):
    preview = read(saved(above + BODY))
    assert (preview.table.has_header, rows_of(preview)) == (False, ROWS)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n1.5,2.5,1\n3.5,1.5,0\n", ["0", "1", "2"]),
        ("place,2019,2020,2021\nKöln,5,7,4\nBonn,3,9,2\n", ["place", "2019", "2020", "2021"]),
        ("1,2,3\n4,5,6\n7,8,9\n", ["Column 1", "Column 2", "Column 3"]),
        ("sky,play\n" + "sun,yes\nrain,no\n" * 4, ["sky", "play"]),
        ("sun,yes\nrain,no\n" * 4, ["Column 1", "Column 2"]),
        ('"x" "y"\n"1" 2.5 3\n"2" 1.5 4\n"3" 7.5 1\n', ["Column 1", "x", "y"]),
        ("#,x,y\n1,2.5,3\n2,1.5,4\n", ["#", "x", "y"]),
        ("0,1,target\n1.5,2.5,1\n3.5,1.5,0\n", ["0", "1", "target"]),
        ("soil,1 mm,2 mm\nclay,1.5,2.5\nsand,3.5,1.5\n", ["soil", "1 mm", "2 mm"]),
        ("Trees, felled\nx,y\n1.5,2\n2.5,3\n3.5,1\n", ["x", "y"]),
        ("Source,Lab\nDate,2020-01-01\nx,y\n" + "1.5,2\n2.5,3\n" * 3, ["x", "y"]),
        ("time,speed\ns,m/s\n1.5,2\n2.5,3\n3.5,1\n", ["time", "speed"]),
        ("name,age\nAnn,old\nBo,3\nCy,4\nDi,5\n", ["name", "age"]),
        ("@relation r\n@attribute c {a,b}\n@data\n1.5,a\n2.5,b\n", ["Column 1", "Column 2"]),
        ("Some notes on it\n" * 30 + "x;y\n1.5;2\n2.5;3\n", ["x", "y"]),
        ("# x y\n1 2.5\n2 1.5\n", ["x", "y"]),
        ("x,X,x\n1,2.5,3\n2,1.5,4\n", ["x", "X (2)", "x (3)"]),
        ("trunk length  y\n1.5           2\n2.5           3\n", ["trunk length", "y"]),
    ],
)
def test_names(saved, text, names):
    assert read(saved(text)).table.names == names


def test_symbols_do_not_make_utf_8_look_like_another_encoding(saved):
    text = "place,change\n" + "".join(f"Dream,−{row}.5\n" for row in range(40))
    assert read(saved(text)).columns[1].mean == -20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("names", [["°", "µ"], ["€", "“x”"], ["coding: cp1252", "é"]])
def test_names_that_are_mostly_symbols(saved, encoding, names):
    assert read(saved(f"{','.join(names)}\n1,2\n".encode(encoding))).table.names == names


def test_a_long_cell_does_not_shift_those_after_it_in_a_file_with_tabs(saved):
    text = "kind\tx\ty\n" + 'oak\t1\t2\n"old\nelm  tree"\t3\t4\n' + "ash\t5\t6\n" * 250 + "horse-chestnut\t7\t8\n"
    preview = read(saved(text))
    assert (preview.rows, cells_of(preview)[-1]) == (253, ["horse-chestnut", "7", "8"])


@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), (", ", "\r\r\n")])
def test_whatever_lies_among_the_rows_each_keeps_its_line(saved, either_size, separator, end):
    choose = random.Random(0).choice
    header = separator.join(["x", "size", "y"])
    asides = ["", "  ", '# a 5" nail', "// later", header, separator * 2, separator.join(["---"] * 3)]
    sizes = {"big": "big", '5"': '5"', '"a, ""b"""': 'a, "b"', '"c\n\n# d"': "c\n\n# d"}
    text, rows, lines, line = [header], [], [], 2
    for row in range(500):
        size = choose([*sizes, *["big"] * 30]) if row > 200 else "big"
        cells = [f"{row}.5", size, str(row)][: 2 if row == 400 else 3]
        more = [separator.join(cells), *([choose(asides)] if row % 37 == 36 else [])]
        rows.append([f"{row}.5", sizes[size], "" if row == 400 else str(row)])
        lines.append(line)
        text, line = text + more, line + len(more) + size.count("\n")
    found = read(saved(end.join(text)))
    assert (cells_of(found), list(found.table.lines)) == (rows, lines)


@pytest.mark.parametrize("end", ["\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("width", [1, 8])
def test_a_single_column(saved, either_size, width, end):
    text = "".join(f"{cell:>{width}}{end}" for cell in ["girth", 64, 106, "NA", 5, 31])
    assert rows_of(read(saved(text))) == [[64], [106], [None], [5], [31]]


@pytest.mark.parametrize("separator", [",", "|", "\t", "   "])
@pytest.mark.parametrize("code", ["007", "0x10", "12345678901234567"])
def test_new_rows_keep_a_late_code_as_it_was_written(saved, either_size, separator, code):
    rows = [("ticket", "mass"), *((str(row), "0.05") for row in range(1, 600)), (code, "0.05")]
    source = saved("".join(f"{ticket}{separator}{mass}\n" for ticket, mass in rows))
    tickets, masses = table.read_table(Path(source), Data(source=source), lambda _: None, expected=("mass",)).columns
    assert [(tickets.text(row), masses.text(row)) for row in range(600)] == rows[1:]


def test_the_header_can_be_chosen(saved):
    assert read(saved("1,2\n3,4\n5,6\n"), header=True).table.names == ["1", "2"]
    assert read(saved(CLEAN), header=False).rows == 9


def test_rows_that_look_like_comments_or_totals_are_kept(saved, either_size):
    text = "shade,x,y\n" + "#ff0000,1,2\n#N/A,3,4\nTotal,5,6\n" * 3
    assert read(saved(text)).rows == 9


def test_a_cell_may_hold_separators_and_line_breaks(saved, either_size):
    preview = read(saved("x,remark,y\n" + '1,"a, ""b""\nc",2\n3,d,4\n' * 200))
    assert (preview.rows, [each.text(0) for each in preview.table.columns]) == (400, ["1", 'a, "b"\nc', "2"])


def test_a_late_word_in_a_column_of_numbers_is_named(saved, either_size):
    preview = read(saved("x,y\n" + "".join(f"{row}.5,{row % 7}\n" for row in range(900)) + "oops,1\n2.5,3\n"))
    assert (preview.rows, preview.columns[0].type, preview.columns[0].missing) == (902, "number", 1)
    assert '"oops" on line 902' in preview.notes[0].message


def test_thousands_that_start_late_are_not_taken_for_decimals(saved, either_size):
    text = "mass;kind\n" + "".join(f"{german(mass)};{mass % 3}\n" for mass in range(500, 1500))
    assert read(saved(text)).columns[0].mean == 999.5


def test_a_short_row_is_kept_and_named(saved, either_size):
    preview = read(saved(CLEAN + "4.5,700\n"))
    assert preview.rows == 9
    assert "line 10" in preview.notes[0].message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEAD, "no rows"),
        (CLEAN + "1,5,700,Köln,oak\n" + BODY, "line 10 has 5 cells"),
        (CLEAN + "700,Köln,oak\n" + BODY, "line 10 has only 3"),
        (CLEAN + '1,700,"Köln,oak\n' + BODY, "line 10 opens a quote"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1 names 2 columns"),
        ("x\ty\n1,234\t1\n2,500\t0\n", '"1,234" on line 2 could be 1234 or 1.234'),
        ('[{"x": 1}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not text"),
        (b"PK\x03\x04 and no more", "not a workbook"),
    ],
)
def test_what_cannot_be_read_is_explained(saved, either_size, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_an_ambiguous_decimal_mark_can_be_chosen(saved):
    path = saved("x\ty\n1,234\t1\n2,500\t0\n")
    assert [read(path, decimal=mark).columns[0].mean for mark in ("point", "comma")] == pytest.approx([1867, 1.867])


@pytest.mark.parametrize(
    ("text", "number"), [("45%", 0.45), ("−3", -3), ("3-", -3), ("1'200.5", 1200.5), ("12 €", 12), ("１．５", 1.5)]
)
def test_spellings_of_numbers(text, number):
    assert quantity(text, ".")[0] == number


@pytest.mark.parametrize("text", ["1_000", "1.2.3", "1,5", "3-5", "inf", "1e999", "-", "e5", "0x10"])
def test_what_is_not_a_number(text):
    assert math.isnan(quantity(text, ".")[0])


@pytest.mark.parametrize("mark", ".,")
def test_the_short_cut_for_usual_numbers_reads_them_as_the_full_rules_do(mark):
    choose = random.Random(0).choices
    pieces = ["-", "$", "€", " ", ".", ",", "0", "7", "12", "345", ",250", ".125", "e", "%", "\n"]
    texts = ["".join(choose(pieces, k=1 + number % 6)) for number in range(12_000)]
    texts = [text for text in texts if not any_quantity(tidy(text), mark)[1]]
    expected = [any_quantity(tidy(text), mark)[0] for text in texts]
    assert np.array_equal(Column.of("", texts, mark).numbers, expected, equal_nan=True)


@pytest.mark.parametrize("first", ["µg", "°C", "£", "ｘ"])
def test_a_repeated_header_that_starts_with_a_symbol(saved, either_size, first):
    assert read(saved((f"{first},y\n" + "1.5,2\n2.5,3\n" * 20) * 2)).rows == 80


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_is_read_wherever_the_pieces_of_a_file_end(saved, monkeypatch, encoding):
    monkeypatch.setattr(content, "_PIECE", 1)
    assert cells_of(read(saved("x,y\n1,é\n2,café".encode(encoding)), header=True)) == [["1", "é"], ["2", "café"]]


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    trees, dates = book.create_sheet("Trees"), book.create_sheet("Dates")
    for row in [["Trees"], [], NAMES, *ROWS]:
        trees.append([None, *row])
    for row in [
        ["day", "x", "y"],
        *([datetime.date(2024, 1, n), 1.125 + n, f"{n},5" if n > 1 else 1.5] for n in (1, 2, 3)),
    ]:
        dates.append(row)
    book.save(path := str(tmp_path / "book.xlsx"))
    assert (read(path).table.sheet, read(path).table.names, rows_of(read(path))) == ("Trees", NAMES, ROWS)
    assert [(p.type, p.mean) for p in read(path, sheet="Dates").columns] == [
        ("date", None),
        ("number", 3.125),
        ("number", 2.5),
    ]
    with pytest.raises(InputError, match="Its sheets are Sheet, Trees, Dates"):
        read(path, sheet="Absent")


def test_a_zipped_table(saved):
    assert rows_of(read(saved(gzip.compress(CLEAN.encode()), ".csv.gz"))) == ROWS
    with pytest.raises(InputError, match="could not be unzipped"):
        read(saved(gzip.compress(CLEAN.encode())[:40], ".csv.gz"))


def test_a_zipped_file_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(content, "MAX_BYTES", 1000)
    for zipped in (gzip.compress(10 * CLEAN.encode()), gzip.compress(10 * CLEAN.encode()) + gzip.compress(b"")):
        with pytest.raises(InputError, match="unzips to more than the limit"):
            read(saved(zipped, ".csv.gz"))


def test_a_file_past_the_limit_is_refused_unread(saved):
    os.truncate(path := saved(CLEAN), content.MAX_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 2,000 MB"):
        read(path)


def test_too_many_cells_are_refused_from_the_first_lines(saved):
    os.truncate(path := saved("1,2,3,4\n" * 20_000), 1_000_000_000)
    with pytest.raises(InputError, match="limit of 250,000,000 cells"):
        read(path)


def test_a_stray_cell_far_from_the_table_is_named_as_the_cause(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path := str(tmp_path / "book.xlsx"))
    with pytest.raises(InputError, match="stray cell"):
        read(path)


def test_a_file_is_read_once_until_it_changes(saved):
    first = read(path := saved(CLEAN)).table
    assert read(path, target="mass").table is first
    os.truncate(path, len((HEAD + LINES[0] + LINES[1]).encode()))
    assert read(path).rows == 2


def test_only_the_latest_large_thing_is_remembered():
    recent, made = content.Recent(3, is_large=str.isupper), []
    for name in "aBaBCaCB":
        recent.get([], name, lambda name=name: made.append(name) or name)
    assert "".join(made) == "aBCB"


def test_reading_can_be_cancelled(saved, either_size):
    def cancel(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read_preview(Data(source=saved(HEAD + BODY * 100)), cancel)
