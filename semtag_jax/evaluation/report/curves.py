"""Learning curves. They hold no user's text, which matplotlib's one font could not always show."""

import base64
import collections
import io
from typing import TYPE_CHECKING

from semtag_jax.runs.folder import RunFolder

if TYPE_CHECKING:  # Matplotlib is slow to import, and a run needs it only at its end.
    from matplotlib.figure import Figure

_DEV_SCORES = collections.defaultdict(lambda: "dev exact match, %", tagger="dev symbol F1, %")
_MAX_POINTS = 500
_INK, _LINE, _SWITCH = "#59636e", "#2563b0", "#b45309"
_STYLE = {
    "axes.edgecolor": "#d5dae0",
    "axes.grid": True,
    "axes.labelcolor": _INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#eceff2",
    "svg.hashsalt": "semtag",  # The same run gives the same page.
    "xtick.color": _INK,
    "ytick.color": _INK,
}


def draw(folder: RunFolder) -> dict[str, str]:
    """Returns an SVG image for each model, as a data URL."""
    import matplotlib

    settings = folder.settings()
    soft, steps = settings.tagger.soft_steps, settings.tagger.steps
    switches = {"tagger": soft} if 0 < soft < steps else {}
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        images = {}
        for model in settings.stages:
            with folder.reading(name := f"history/{model}.json"):
                images[model] = _data_url(_figure(model, folder.read(name), switches.get(model)))
    return images


def _figure(model: str, history: dict[str, list[list[float]]], switch: int | None) -> "Figure":
    from matplotlib import ticker
    from matplotlib.figure import Figure

    series = {"training loss": history["loss"]}
    if history["dev"]:
        series[_DEV_SCORES[model]] = [[step, 100 * score] for step, score in history["dev"]]
    height = 0.7 + 1.5 * len(series)
    figure = Figure(figsize=(4.8, height))
    # Fixed margins: a layout engine would draw the figure twice.
    figure.subplots_adjust(0.13, 0.45 / height, 0.96, 1 - 0.25 / height, hspace=0.22)
    panels = figure.subplots(len(series), sharex=True, squeeze=False)[:, 0]
    for panel, (label, points) in zip(panels, series.items(), strict=True):
        steps, values = zip(*points[:: -(len(points) // _MAX_POINTS + 1)], strict=True)
        panel.plot(
            steps, values, color=_LINE, marker="." if len(points) < 40 else "", clip_on=False
        )
        panel.set(ylabel=label, ylim=(0, 100 if label != "training loss" else None))
        panel.yaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
        if switch:
            panel.axvline(switch, color=_SWITCH, linestyle="--", linewidth=1)
    panels[-1].set(xlabel="updates", xlim=(0, None))
    panels[-1].xaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    if switch:
        above = panels[0].get_xaxis_transform()
        panels[0].text(switch, 1.04, "soft → hard", color=_SWITCH, ha="center", transform=above)
    return figure


def _data_url(figure: "Figure") -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None}, transparent=True)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
