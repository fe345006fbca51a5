"""Colours, spacing and type, for light and dark. Shapes are in theme.qss."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

import fontpkg_inter
import numpy as np
import qtawesome
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

GAP = 12  # between cards, and inside them
TAB_MARGINS = (GAP, 8, GAP, GAP)
ICONS = Path(__file__).parent / "icons"
APPEARANCES = ("System", "Light", "Dark")
MARKERS = ("o", "s", "t1", "d", "t", "p", "star", "h", "t2", "t3", "+")  # one more than colours: pairs repeat late

REGULAR, MEDIUM, BOLD = 400, 500, 620
TYPE = {  # by kind of widget: pixels and weight
    "answer": (72, BOLD),
    "verdict": (34, BOLD),
    "figure": (19, BOLD),
    "heading": (15, BOLD),
    "title": (14, BOLD),
    "strong": (13, BOLD),
    "primary": (13, BOLD),
    "button": (13, MEDIUM),
    "soft": (13, MEDIUM),
    "add": (13, MEDIUM),
    "link": (12, MEDIUM),
    "fix": (12, MEDIUM),
    "try": (12, MEDIUM),
    "chip": (12, MEDIUM),
    "brush": (12, MEDIUM),
    "feature": (12, MEDIUM),
    "error": (12, REGULAR),
    "note": (12, REGULAR),
    "warning": (12, REGULAR),
    "readout": (12, REGULAR),
    "section": (11, BOLD),
    "caption": (11, REGULAR),
    "caution": (11, REGULAR),
    "word": (11, REGULAR),
}


@dataclass(frozen=True)
class Colours:
    page: str
    sidebar: str
    card: str
    field: str
    hover: str
    line: str
    ink: str  # text, and whatever is about validation rows
    muted: str
    faint: str
    accent: str  # what is chosen or clickable, and whatever is about training rows
    wash: str
    button: str
    button_hover: str
    caution: str
    caution_wash: str
    danger: str
    danger_wash: str
    positive: str  # weights and values above zero
    negative: str
    classes: tuple[str, ...]  # the first seven follow Okabe and Ito's set for colour-blind readers


LIGHT = Colours(
    page="#f1f2f7",
    sidebar="#fafafd",
    card="#ffffff",
    field="#f1f2f7",
    hover="#e6e7f0",
    line="#e0e2ec",
    ink="#1c1e2e",
    muted="#62677f",
    faint="#b0b4c6",
    accent="#5b4be0",
    wash="#eae8fd",
    button="#5b4be0",
    button_hover="#4c3ccf",
    caution="#8f5a00",
    caution_wash="#fdf3df",
    danger="#bf2648",
    danger_wash="#fdecef",
    positive="#5b4be0",
    negative="#ee6a4f",
    classes=tuple("#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #b5a900 #882255 #7a7f8c #7b5230".split()),  # noqa: SIM905
)
DARK = Colours(
    page="#111219",
    sidebar="#171923",
    card="#1e202c",
    field="#292c3b",
    hover="#34374a",
    line="#2e3142",
    ink="#eceef7",
    muted="#9da2ba",
    faint="#575c75",
    accent="#9a8cff",
    wash="#2b2850",
    button="#6a5bf0",
    button_hover="#7c6ef7",
    caution="#e8bd6b",
    caution_wash="#352c1c",
    danger="#ff8ba0",
    danger_wash="#3c1f2a",
    positive="#9a8cff",
    negative="#f5866c",
    classes=tuple("#3d9be0 #f0aa1c #1fbd90 #e08fbc #9adcff #f07430 #f0e442 #c2508a #aab0bf #b98a5e".split()),  # noqa: SIM905
)

_colours = LIGHT


def colours() -> Colours:
    return _colours


def class_colour(index: int) -> str:
    return _colours.classes[index % len(_colours.classes)]


def rgb(colour: str) -> NDArray[np.float64]:
    shade = QColor(colour)
    return np.array([shade.red(), shade.green(), shade.blue()], np.float64)


def class_marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def font(pixels: int = 13, weight: int = REGULAR) -> QFont:
    result = QFont(_family())
    result.setPixelSize(pixels)
    result.setVariableAxis(QFont.Tag("wght"), weight)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return result


def steady_font(pixels: int = 13, weight: int = REGULAR) -> QFont:
    """With digits of one width, for numbers that change as you watch."""
    result = font(pixels, weight)
    result.setFeature(QFont.Tag("tnum"), 1)
    return result


def icon(name: str, colour: str = "muted") -> QIcon:
    """`colour` is a field of `Colours`, or a colour's own name."""
    shade = getattr(_colours, colour, colour)
    result: QIcon = qtawesome.icon(f"mdi6.{name}", color=shade, color_disabled=_colours.faint)
    return result


def set_icon(target: QAbstractButton | QAction, name: str, colour: str = "muted") -> None:
    """Give it an icon that follows the theme."""
    target.setProperty("themedIcon", f"{name} {colour}")
    target.setIcon(icon(name, colour))


def apply(window: QWidget, appearance: str) -> None:
    global _colours
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _colours = DARK if appearance == "Dark" or (appearance == "System" and system_is_dark) else LIGHT
    QApplication.setPalette(_palette())
    sheet = Template(Path(__file__).with_suffix(".qss").read_text(encoding="utf-8"))
    window.setStyleSheet(sheet.substitute(asdict(_colours), icons=ICONS.as_posix()))
    restyle(window)


def restyle(root: QWidget) -> None:
    """Recolour its icons, and call `restyle` on each of its parts that has one."""
    for part in [root, *root.findChildren(QObject)]:
        if isinstance(part, QAbstractButton | QAction) and (themed := part.property("themedIcon")):
            set_icon(part, *themed.split())
        if hasattr(part, "restyle"):
            part.restyle()


@cache
def set_up_application() -> None:
    QApplication.setStyle("Fusion")
    QApplication.setFont(font())
    QApplication.setWindowIcon(QIcon(str(ICONS / "playground.svg")))


@cache
def _family() -> str:
    QFontDatabase.addApplicationFont(str(fontpkg_inter.ROOT / "files" / "Inter[opsz,wght].ttf"))
    return str(fontpkg_inter.FAMILY)


def _palette() -> QPalette:
    role, palette = QPalette.ColorRole, QPalette(QColor(_colours.field), QColor(_colours.card))
    for shade, roles in [
        (_colours.card, [role.Base, role.ToolTipBase]),
        (_colours.field, [role.AlternateBase]),
        (_colours.ink, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText]),
        (_colours.muted, [role.PlaceholderText]),
        (_colours.button, [role.Highlight, role.Accent]),
        ("white", [role.HighlightedText]),
    ]:
        for each in roles:
            palette.setColor(each, QColor(shade))
    return palette
