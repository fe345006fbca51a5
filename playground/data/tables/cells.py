"""What the text in one cell means: nothing, a number, a date or a label."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Mark = Literal[".", ","]  # the decimal mark

MISSING = frozenset(
    {"", "?", ".", "na", "n/a", "n.a.", "nan", "null", "<na>", "\\n", "k.a.", "-", "--", "---", "–", "—"}
    | {"#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
# Among labels these can be answers in their own right; among numbers they are gaps.
NO_NUMBER = MISSING | {"none", "nil", "missing", "unknown", "nd", "n.d.", "..", "...", "??", "*"}
NO_NUMBER |= {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "nan")}
USUAL_GAPS = frozenset({"", " ", "?", "NA", "N/A", "NaN", "nan", "null", "NULL"})  # as they are spelled

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF)"
_UNIT = r"(?: ?(?:°[CF]?|[kmc]?[gm]|lbs?|km/h|mph|[Hh]p|cc)| [^\W\d][^\s\d]{0,7})"
_GROUPS: dict[Mark, Mark] = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"(?P<open>\()?(?P<sign>[-+]?) ?(?:{_CURRENCY} ?(?P<late_sign>-?))?"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})(?:[{mark}](?P<part>\d*))?"
        rf"(?P<power>[eE][-+]?\d+)?(?P<last_sign>-?)(?: ?(?P<percent>%)| ?{_CURRENCY}|(?P<unit>{_UNIT}))?(?(open)\))"
    )
    for mark, group in _GROUPS.items()
}
_USUAL = {  # the commonest of those, which need only their symbols dropped
    mark: re.compile(
        rf"-?[$€£]?(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}}){{1,6}}|\d{{1,20}})(?:[{mark}]\d+)?(?: ?[$€£])?", re.A
    )
    for mark, group in _GROUPS.items()
}
_MARK = re.compile("[.,．，]")
_GROUP_MARK = re.compile(r"\D")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d\d(?:\d\d)?|(?:19|20)\d\d-[01]\d"
    rf"|{_DAY}[- ]{_MONTH},?[- ]\d{{2,4}}|{_MONTH}[- ](?:{_DAY},? )?\d{{2,4}})(?:,?[ t]{_TIME})?"
    rf"|{_TIME}|\d{{8}}t\d{{6}}z?",
    re.IGNORECASE,
)
_PLAIN_SIGNS = str.maketrans("−–－＋．，％０１２３４５６７８９", "---+.,%0123456789")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


def tidy(text: str) -> str:
    """Without padding, doubled spaces or invisible characters, and with accents joined to their letters."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text.translate(_INVISIBLE))).split())


def quantity(text: str, mark: Mark) -> tuple[float, str]:
    """The number in a tidy cell, or NaN, and the unit written after it: "1,250 kg", "$3.50", "(12)", "45%"."""
    if mark == "." and "_" not in text:
        try:
            return (value if math.isfinite(value := float(text)) else math.nan), ""
        except ValueError:
            pass
    found = _NUMBER[mark].fullmatch((text if text.isascii() else text.translate(_PLAIN_SIGNS)).lstrip("'"))
    if not found:
        return math.nan, ""
    bracket, sign, late_sign, whole, part, power, last_sign, percent, unit = found.groups("")
    if not whole and not part:
        return math.nan, ""
    value = float(f"{_GROUP_MARK.sub('', whole)}.{part or 0}{power}") / (100 if percent else 1)
    if bracket or "-" in (sign, late_sign, last_sign):
        value = -value
    return (value if math.isfinite(value) else math.nan), unit.strip()


def any_quantity(text: str, likelier: Mark) -> tuple[float, str]:
    """The same, but a cell that makes sense only with the other mark is read with that, as is one 1,5 among 2.5s."""
    found = quantity(text, likelier)
    return quantity(text, _GROUPS[likelier]) if math.isnan(found[0]) and _MARK.search(text) else found


def usual_numbers(texts: Sequence[str], mark: Mark) -> list[float]:
    """A short cut for many cells such as 12.5 and "$1,250", which gives NaN for any other."""
    is_usual, symbols = _USUAL[mark].fullmatch, f"$€£ {_GROUPS[mark]}".encode()
    usual = "\n".join([text if is_usual(text) else "nan" for text in texts]).encode()
    return list(map(float, usual.translate(None, symbols).replace(b",", b".").split()))


def is_number(text: str, units: bool = False) -> bool:
    """With either decimal mark."""
    if text.isdecimal():
        return True
    value, unit = any_quantity(text, ".")
    return not math.isnan(value) and (units or not unit)


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def is_figure(text: str) -> bool:
    return is_number(text, units=True) or is_date(text)


def is_word(text: str) -> bool:
    return text.casefold() not in NO_NUMBER and not is_figure(text)


def number_text(value: float) -> str:
    return "" if math.isnan(value) else f"{value + 0.0:.15g}"
