"""A table's columns, a line each. Only those in sight are painted, so hundreds cost no more than ten."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from playground.analysis.listing import told_apart
from playground.analysis.names import column_label
from playground.analysis.survey import Summary
from playground.data import Profile
from playground.ui import theme
from playground.ui.controls.widgets import action, set_kind, tooltip
from playground.ui.tables.listing_view import HEADER_HEIGHT, ROOT, Index, Role

NAME, TYPE, ROLE, MISSING, BARS, GIST = range(6)
HEADINGS = {
    "Column": "Its name in the file. Select several lines to change them together.",
    "Type": "A number is one input. A category is one input for each of its values.",
    "Role": "The network learns to predict the target from the features.",
    "Missing": "A missing number takes the median of the training rows, and a missing category sets no input.",
    "Spread": "How many rows have each value, or fall in each range.",
    "Values": "What it holds, or why it is ignored.",
}
WIDTHS = {TYPE: 120, ROLE: 112, MISSING: 76, BARS: 140}
LINE_HEIGHT = 32
OPENING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
NO_LIMIT = 2**24 - 1  # Qt's largest size
TYPES = {
    "number": ("numeric", "An amount: one input, scaled."),
    "category": ("shape-outline", "A label: one input for each value."),
}
ICONS = {"text": "text", "date": "calendar-outline"} | {kind: icon for kind, (icon, _) in TYPES.items()}
ROLES = {
    "feature": ("import", "Learn from it."),
    "target": ("bullseye", "Learn to predict it."),
    "ignored": ("eye-off-outline", "Leave it out."),
}

Line = tuple[Profile, Summary]


class ColumnsModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.lines: Sequence[Line] = ()
        self.brief_names: list[str] = []  # for when the whole ones do not fit
        self.editable = True

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ANSWERED:
            return None
        (profile, summary), place = self.lines[index.row()], index.column()
        if role == Role.DisplayRole:
            return _text(profile, summary, place)
        if role == Role.ToolTipRole:
            return tooltip(_help(profile, summary, place, self.editable))
        if role == Role.TextAlignmentRole:
            return _side(place)
        colours = theme.colours()
        quiet = profile.role == "ignored" or place == GIST or (place == MISSING and not summary.missing)
        return QColor(colours.muted if quiet else colours.ink)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        name, help = list(HEADINGS.items())[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: "    " * (section == BARS) + name,
            Role.ToolTipRole: tooltip(help),
            Role.TextAlignmentRole: _side(section),
        }
        return answers.get(role)


_ANSWERED = {Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole, Role.ForegroundRole}


def _side(place: int) -> int:
    side = Qt.AlignmentFlag.AlignRight if place == MISSING else Qt.AlignmentFlag.AlignLeft
    return int(side | Qt.AlignmentFlag.AlignVCenter)


def _text(profile: Profile, summary: Summary, place: int) -> str:
    gist = f"Ignored: {profile.reason}" if profile.reason else summary.gist
    name = column_label(profile.name)
    texts = name, profile.type.capitalize(), profile.role.capitalize(), f"{summary.missing:,}", "", gist
    return texts[place][:200]


def _help(profile: Profile, summary: Summary, place: int, editable: bool) -> str:
    if place == BARS:
        bars = zip(summary.histogram.labels, summary.histogram.counts, strict=True)
        return "\n".join(f"{name[:60]}: {count:,}" for name, count in bars)
    if place == MISSING:
        return f"{summary.missing / len(profile.column):.1%} of the rows"
    if place in (TYPE, ROLE):
        return "Click to change it." if editable else "The columns of a generated set are fixed."
    return (column_label(profile.name) if place == NAME else summary.gist)[:1000]


class ColumnsDelegate(QStyledItemDelegate):
    """Paints the type and the role as drop-down lists, and the histogram."""

    def __init__(self, cells: ColumnsModel) -> None:
        super().__init__(cells)
        self._cells = cells

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.column() in (TYPE, ROLE):
            option.text = ""
        elif index.column() == NAME:
            option.textElideMode = Qt.TextElideMode.ElideMiddle  # long names often differ only at the end
            if option.fontMetrics.horizontalAdvance(option.text) > option.rect.width() - 12:
                option.text = self._cells.brief_names[index.row()][:200]

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        (profile, summary), box = self._cells.lines[index.row()], option.rect
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if index.column() == BARS:
            _paint_bars(painter, QRectF(box.adjusted(20, 6, -8, -6)), profile, summary)
        elif index.column() in (TYPE, ROLE):
            icon = ICONS[profile.type] if index.column() == TYPE else ROLES[profile.role][0]
            look = profile.role if index.column() == ROLE or profile.role == "ignored" else "feature"
            _paint_chip(painter, box.adjusted(4, 4, -4, -5), index.data(), icon, look, self._cells.editable)
        painter.restore()


def _paint_chip(painter: QPainter, box: QRect, text: str, icon: str, look: str, editable: bool) -> None:
    colours = theme.colours()
    fill, ink = {"target": (colours.button, "white"), "feature": (colours.field, colours.ink)}.get(
        look, ("transparent", colours.muted)
    )
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, 6, 6)
    icons = {icon: box.left() + 6} | ({"chevron-down": box.right() - 17} if editable else {})
    for name, left in icons.items():
        theme.icon(name, ink if look == "target" else "muted").paint(painter, left, box.center().y() - 7, 15, 15)
    painter.setPen(QColor(ink))
    painter.setFont(theme.font(12, theme.MEDIUM))
    painter.drawText(box.adjusted(26, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


def _paint_bars(painter: QPainter, box: QRectF, profile: Profile, summary: Summary) -> None:
    counts, colours = summary.histogram.counts.tolist(), theme.colours()
    if not counts:
        return
    pitch, most = min(box.width() / len(counts), 18), max(counts)
    gap = 2 if profile.type == "category" and pitch > 9 else 1
    # Where there are more classes than bars, a bar's place is not its class's.
    classes = profile.role == "target" and profile.type == "category" and len(counts) <= len(colours.classes)
    shade = colours.faint if profile.role == "ignored" else colours.accent
    for place, count in enumerate(counts):
        height = max(box.height() * count / most, 1.5 if count else 0)
        painter.setBrush(QColor(theme.class_colour(place) if classes else shade))
        painter.drawRoundedRect(QRectF(box.left() + place * pitch, box.bottom() - height, pitch - gap, height), 1, 1)


class ColumnsView(QTableView):
    type_chosen = Signal(list, str)  # some profiles, and their new type
    role_chosen = Signal(list, str)  # and their new role

    def __init__(self) -> None:
        super().__init__()
        self.cells = ColumnsModel(self)
        self.menu = QMenu(self, toolTipsVisible=True)
        self.setModel(self.cells)
        self.setItemDelegate(ColumnsDelegate(self.cells))
        self.setAccessibleName("Columns")
        self.setAccessibleDescription("Enter changes the type or the role that has the cursor.")
        set_kind(self, "listing")
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setMinimumSize(1, 1)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(LINE_HEIGHT)
        header = self.horizontalHeader()
        header.setFont(theme.font(12, theme.MEDIUM))
        header.setFixedHeight(HEADER_HEIGHT)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for place, width in WIDTHS.items():
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(place, width)

    def display(self, lines: Sequence[Line]) -> None:
        """The reader keeps their place while the columns are the same ones."""
        if [profile.name for profile, _ in lines] == [profile.name for profile, _ in self.cells.lines]:
            self.cells.lines = lines
            self.viewport().update()
        else:
            self.menu.close()
            self.cells.beginResetModel()
            self.cells.lines = lines
            self.cells.brief_names = told_apart([column_label(profile.name) for profile, _ in lines])
            self.cells.endResetModel()
            self.scrollToTop()

    def shrink_to_fit(self, shrinking: bool) -> None:
        self.setMaximumHeight(HEADER_HEIGHT + LINE_HEIGHT * len(self.cells.lines) + 2 if shrinking else NO_LIMIT)

    def _is_choice(self, index: Index) -> bool:
        return self.cells.editable and index.column() in (TYPE, ROLE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._is_choice(index := self.indexAt(event.position().toPoint())):
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self._offer(index)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        clickable = self._is_choice(self.indexAt(event.position().toPoint()))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if self.cells.editable and index.isValid() and event.key() in OPENING_KEYS:
            self._offer(index if index.column() == TYPE else index.siblingAtColumn(ROLE))
        else:
            super().keyPressEvent(event)

    def _offer(self, index: Index) -> None:
        selected = sorted(each.row() for each in self.selectionModel().selectedRows())
        profiles = [self.cells.lines[row][0] for row in (selected if index.row() in selected else [index.row()])]
        if several := len(profiles) > 1:
            profiles = [profile for profile in profiles if profile.role != "target"]
        signal, options = (self.type_chosen, TYPES) if index.column() == TYPE else (self.role_chosen, ROLES)
        for old in self.menu.actions():
            self.menu.removeAction(old)
            old.deleteLater()
        for option, (icon, help) in options.items():
            text = option.capitalize() + f" ({len(profiles):,} columns)" * (several and option != "target")
            entry = action(self.menu, text, help, partial(signal.emit, profiles, option), icon=icon)
            if option == "target" and several:
                entry.setEnabled(False)
            elif option == "feature" and profiles[0].role == "target":
                entry.setEnabled(False)
                entry.setToolTip(tooltip("Make another column the target, and this one becomes a feature."))
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft() + QPoint(4, -2)))
