"""What every plot shares: its axes, and the values under the pointer."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from playground.ui.painting.number_text import small_percent
from playground.ui.painting.pictures import image_of, paint_picture
from playground.ui.plots import Legend, Plot


@pytest.fixture
def plot(qtbot):
    """A small one in the corner of a window, which reads out its first `words` and then the place."""
    window = QWidget()
    qtbot.addWidget(window)
    plot = Plot("Plot", lambda x, y: f"{plot.words} {x:.0f} {y:.0f}")
    plot.words = "A line of text that is a good deal wider than the plot"
    plot.setParent(window)
    plot.setGeometry(500, 280, 200, 120)
    plot.set_limits((0, 100), (0, 100))
    window.resize(700, 400)
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    plot.clearFocus()
    yield plot


def hover(plot):
    for x in (119, 120):
        QTest.mouseMove(plot.viewport(), QPoint(x, 50))
    assert plot.readout.isVisible()


def test_a_readout_is_whole_and_follows_new_data(plot, qtbot):
    hover(plot)
    assert plot.readout.width() > plot.width()
    assert plot.readout.visibleRegion().boundingRect() == plot.readout.rect()
    plot.words = "New"
    plot.add_line().setData([0, 100], [0, 100])
    qtbot.waitUntil(lambda: plot.readout.text().startswith("New"))


@pytest.mark.parametrize("change", [lambda plot: plot.resize(180, 115), Plot.hide])
def test_a_readout_goes_when_its_plot_is_resized_or_hidden(plot, qtbot, change):
    hover(plot)
    change(plot)
    qtbot.waitUntil(plot.readout.isHidden)


def test_the_arrow_keys_read_a_plot_up_to_its_edges(plot):
    plot.setFocus(Qt.FocusReason.TabFocusReason)
    assert plot.readout.text().endswith(" 50 50")
    for key in [Qt.Key.Key_Left, Qt.Key.Key_Up] * 20:
        QTest.keyClick(plot, key)
    x, y = map(int, plot.readout.text().split()[-2:])
    assert x < 2 and y > 97
    plot.clearFocus()
    assert plot.readout.isHidden()


def test_an_axis_widens_until_its_numbers_clear_its_name(qtbot):
    qtbot.addWidget(plot := Plot("Charges"))
    plot.tighten()
    plot.set_limits((0, 1), (0, 9))
    narrow = plot.up.fixedWidth
    plot.set_limits((0, 1), (0, 90_000))
    assert plot.up.fixedWidth > narrow + 10
    plot.set_limits((0, 1), (0, 9))
    plot.name_axes("x", "y")
    assert plot.up.fixedWidth == narrow


def test_a_long_axis_name_is_cut_in_the_middle_to_fit(plot):
    plot.name_axes("Concentration of " + "dissolved " * 10 + "iron", "x1")
    name = plot.across.label.toPlainText().strip()
    assert name.startswith("Conc") and name.endswith("iron") and plot.across.label.boundingRect().width() < plot.width()
    assert plot.up.label.toPlainText().strip() == "x₁" and next(iter(plot.numbers()))[2] == "x1"


def test_an_axis_writes_its_numbers_in_one_way(plot):
    assert plot.up.tickStrings([-100_000, -0.0, 0.1 + 0.2, 0.00001, 50_000, 4e11], 1, 1) == [
        *("−100,000", "0", "0.3", "0.00001", "50,000", "4e11")
    ]


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-9, "< 0.000001%"), (4.5e-8, "0.0000045%"), (0.2086, "21%"), (5.54, "550%"), (1e9, "> 1,000,000%")],
)
def test_a_small_percentage_has_no_exponent(share, text):
    assert small_percent(share) == text


def test_a_legend_keeps_room_to_count_the_keys_that_do_not_fit(qtbot):
    qtbot.addWidget(legend := Legend())
    legend.display([(f"Class number {number}", "red", "o") for number in range(500)])
    for width in range(100, 900, 7):
        legend.setFixedWidth(width)
        count = legend.fitting()
        more = legend.fontMetrics().horizontalAdvance(f"  +{500 - count} more")
        assert width - 220 < legend.width_of(legend.keys[:count]) + more <= width


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("scale", [1, 1.5])
def test_a_pictures_far_edge_does_not_show_along_the_near_one(qapp, smooth, scale):
    pixels = np.zeros((4, 4, 1), np.uint8)
    pixels[-1] = pixels[:, -1] = 255
    page = QImage(80, 80, QImage.Format.Format_RGB32)
    page.setDevicePixelRatio(scale)
    page.fill(Qt.GlobalColor.black)
    with QPainter(page) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        painter.setPen(Qt.PenStyle.NoPen)
        paint_picture(painter, image_of(pixels), QRectF(3.7, 3.7, 40, 40), radius=0)
    diagonal = [page.pixelColor(at, at).red() for at in range(80)]
    assert max(diagonal[:20]) == 0 and max(diagonal) > 240
