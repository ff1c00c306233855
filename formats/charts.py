"""Draws a plot with Matplotlib, as a picture or as SVG whose text stays text."""

import io
import logging
import math
import textwrap
import warnings
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal

from environment.extras import needs_extra
from formats.chart_data import Panel, Plot, label_years
from models.errors import SettingsError
from text.scripts import script_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Medium = Literal["page", "outlines", "png"]

INK, RULE = "#1e2226", "#dedad2"
# Told apart with any common colour blindness. report.css has their forms for dark mode.
COLOURS = ("#1b5e9b", "#d9822b", "#2a9d8f", "#8d5bb0", "#b5394a", "#6b7280")

_WIDTH, _MOST_HEIGHT = 6.3, 8.4  # inches, which fit on a page
_SHAPES = "osD^vP"
_MOST_TICKS = 8
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "svg.hashsalt": "chart",
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys([f"axes.spines.{side}" for side in ("top", "right", "left", "bottom")], False),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 0),
}
_drawing = Lock()  # Matplotlib's settings are global

logger = logging.getLogger(__name__)


def draw(plot: Plot, medium: Medium) -> bytes | None:
    """None without Matplotlib or a font for the labels, so that the table stands alone."""
    if not _is_installed():
        return None
    from matplotlib import style

    fonts = {"font.family": _fonts(plot), "svg.fonttype": "none" if medium == "page" else "path"}
    saved = io.BytesIO()
    with _drawing, style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if medium != "page":  # in a page, the browser finds the fonts
            warnings.filterwarnings("error", "Glyph .* missing")
        try:
            kind = "png" if medium == "png" else "svg"
            _figure(plot).savefig(saved, format=kind, dpi=220, metadata={"Date": None})
        except UserWarning:
            logger.warning("A chart was left out: no font here has its labels. Install Noto Sans.")
            return None
    return saved.getvalue()


@cache
def _is_installed() -> bool:
    """Cached, so that the user is told once."""
    try:
        with needs_extra("charts", "Drawing a chart beside its table"):
            import matplotlib  # noqa: F401
    except SettingsError as error:
        logger.warning("%s", error)
        return False
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports each font it substitutes
    return True


def _fonts(plot: Plot) -> list[str]:
    from matplotlib.font_manager import fontManager

    scripts = sorted({script_of(char).title() for char in plot.in_words if char.isalpha()})
    wanted = [
        "Noto Sans",
        "DejaVu Sans",  # which comes with Matplotlib
        *(f"Noto Sans {script}" for script in scripts),
        *(f"Noto Sans CJK {region}" for region in ("SC", "JP")),
        *("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
    ]
    installed = set(fontManager.get_font_names())
    return [name for name in wanted if name in installed]


def _figure(plot: Plot) -> "Figure":
    from matplotlib.figure import Figure

    heights = [2.6 if plot.kind == "line" else _bars_height(each) for each in plot.panels]
    figure = Figure((_WIDTH, min(sum(heights), _MOST_HEIGHT)), layout="constrained")
    grid = figure.subplots(len(heights), squeeze=False, height_ratios=heights)
    series = [*dict.fromkeys(point.series for point in plot.points)]
    for axes, panel in zip(grid[:, 0], plot.panels, strict=True):
        order = series if len(series) <= len(COLOURS) else panel.series
        places = [order.index(name) for name in panel.series]
        if plot.kind == "line":
            handles = _lines(axes, panel, places, plot.categories)
        else:
            handles = _bars(axes, panel, places)
        names = [_wrapped(name, 40) for name in panel.series]
        columns = max(1, 70 // (min(max(map(len, names)), 40) + 6))
        above = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2}
        axes.legend(handles, names, ncols=columns, frameon=False, handlelength=1.2, **above)
    return figure


def _bars_height(panel: Panel) -> float:
    return 0.6 + len(panel.categories) * max(0.24 * len(panel.series) + 0.14, 0.42)


def _bars(axes: "Axes", panel: Panel, places: list[int]) -> list[Any]:
    """Horizontal, which leaves room for long names. Each is labelled with its cell's text."""
    categories, thickness = panel.categories, 0.76 / len(places)
    handles = []
    for at, (name, place) in enumerate(zip(panel.series, places, strict=True)):
        points = [each for each in panel.points if each.series == name]
        shift = (at - (len(places) - 1) / 2) * thickness
        rows = [categories.index(each.category) + shift for each in points]
        values = [each.amount.value for each in points]
        handles.append(axes.barh(rows, values, thickness * 0.9, color=COLOURS[place]))
        axes.bar_label(handles[-1], [each.text for each in points], padding=4, fontsize=8.5)
    values = [0, *(each.amount.value for each in panel.points)]
    room = (max(values) - min(values) or 1) * (0.45 if min(values) < 0 < max(values) else 0.28)
    axes.set_xlim(min(values) - room * (min(values) < 0), max(values) + room * (max(values) > 0))
    axes.set_xticks([])
    axes.set_yticks(range(len(categories)), [_wrapped(each, 28) for each in categories])
    axes.set_ylim(len(categories) - 0.5, -0.5)
    axes.axvline(0, color=INK, linewidth=0.7)
    return handles


def _lines(axes: "Axes", panel: Panel, places: list[int], categories: list[str]) -> list[Any]:
    steps = sorted(zip(label_years(categories) or range(len(categories)), categories, strict=True))
    largest = max((each.amount for each in panel.points), key=lambda amount: abs(amount.value))
    handles = []
    for name, place in zip(panel.series, places, strict=True):
        own = {each.category: each.amount.value for each in panel.points if each.series == name}
        values = [own.get(category, math.nan) / 10**largest.power for _, category in steps]
        look: dict[str, Any] = {"color": COLOURS[place], "marker": _SHAPES[place], "markersize": 4}
        handles += axes.plot([at for at, _ in steps], values, **look)
    ticks = steps[:: math.ceil(len(steps) / _MOST_TICKS)]
    axes.set_xticks([at for at, _ in ticks], [_wrapped(n, 80 // len(ticks)) for _, n in ticks])
    axes.set_ylabel(f"{panel.unit} {largest.scale}".strip())
    axes.yaxis.set_major_formatter(lambda value, _: _tick(value))
    axes.grid(axis="y", color=RULE, linewidth=0.7)
    axes.axhline(0, color=INK, linewidth=0.7)
    return handles


def _tick(value: float) -> str:
    """Grouped by spaces, which no language takes for a decimal sign."""
    return f"{round(value, 10) + 0:,.15g}".replace(",", "\u00a0").replace("-", "−")


def _wrapped(label: str, width: int) -> str:
    return textwrap.fill(label, width, max_lines=2, placeholder="…")
