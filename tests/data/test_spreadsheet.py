"""Saved CSV files, against Python's own reader and writer."""

import csv
import io

import numpy as np

from playground.analysis import listing
from playground.analysis.listing import Field, Listing
from playground.data.tables.column import Column
from playground.files.spreadsheet import write_csv

TEXTS = ["plain", "", " padded ", "a,b", 'say "no"', "two\nlines", "é字", "-1,5", "-", "007"]
FORMULAS = ["=1+1", " @cell", "-2+3", '+"a",b']


def test_text_is_saved_as_the_csv_module_would_but_never_as_a_formula(tmp_path):
    texts, wanted = [*TEXTS, *FORMULAS, "\udcff"], io.StringIO()
    csv.writer(wanted).writerows(enumerate([*TEXTS, *(f"'{text}" for text in FORMULAS), "?"]))
    for sheet in (list(enumerate(texts)), [[Column("", np.arange(len(texts))), Column.of("", texts)]]):
        write_csv(sheet, tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes() == wanted.getvalue().encode("utf-8-sig")


def test_a_long_listing_keeps_its_order_and_every_digit(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "_BLOCK_CELLS", 20)
    random = np.random.default_rng(0)
    sizes, codes = random.normal(size=50) * 10.0 ** random.integers(-30, 9, 50), 123456789012.0 + np.arange(50)
    sizes[:2] = np.nan, -0.0
    fields = [Field.of_numbers("size", sizes, ".1f"), Field.of_cells(Column("code", codes), np.arange(50))]
    write_csv(Listing(fields, np.arange(50)[::-1]).sheet(), tmp_path / "out.csv")
    names, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    saved_sizes, saved_codes = zip(*rows[::-1], strict=True)
    assert (names, saved_sizes[:2]) == (["size", "code"], ("", "0"))
    assert list(map(float, saved_sizes[2:])) == sizes[2:].tolist()
    assert list(map(int, saved_codes)) == codes.tolist()
