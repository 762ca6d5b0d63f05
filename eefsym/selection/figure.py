"""The plot of a selection's scores against the order."""

from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eefsym.errors import InputError, UnsupportedError
from eefsym.files import write_file
from eefsym.selection.display import title
from eefsym.selection.scored import ScoredFits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLES = {
    "eef": {"color": "#0072B2", "marker": "o"},
    "aic": {"color": "#D55E00", "marker": "s"},
    "bic": {"color": "#009E73", "marker": "^"},
    "mdl": {"color": "#CC79A7", "marker": "D"},
}


def plot(
    selection: ScoredFits, series: tuple[int, ...], path: str | PathLike[str] | None
) -> "Figure":
    """Draw each criterion's distance from its best score, beside the EEF's two terms."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise UnsupportedError("plots need Matplotlib: pip install 'eefsym[plot]'") from error

    figure, (gaps, split) = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    figure.suptitle(title(selection))
    orders = selection.orders
    for criterion, style in STYLES.items():
        scores = selection.scores[criterion][series]
        best = np.asarray(selection.best[criterion])[series]
        nats = abs(scores - scores[best]) / (1 if criterion == "eef" else 2)
        gaps.plot(orders, nats, label=f"{criterion.upper()} chooses {best}", markersize=4, **style)
    gaps.set_yscale("symlog", linthresh=1)
    gaps.set_ylim(bottom=-0.1)
    gaps.set(title="Scores", ylabel="distance from the best score (nats)")

    eef, snr = selection.scores["eef"][series], selection.snr[series]
    split.plot(orders, snr, ":", color="black", label="SNR")
    split.plot(orders, selection.mi[series], "--", color="gray", label="MI")
    split.plot(orders, eef, label="EEF", markersize=4, **STYLES["eef"])
    split.fill_between(orders, eef, snr, color="gray", alpha=0.2, linewidth=0)
    split.set(title="EEF = SNR \N{MINUS SIGN} MI", ylabel="nats")
    for axes in (gaps, split):
        axes.set_xlabel("order")
        axes.locator_params(axis="x", integer=True)
        axes.grid(alpha=0.3)
        axes.legend()
    if path is not None:
        pyplot.close(figure)
        _save(figure, Path(path))
    return figure


def _save(figure: "Figure", path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in figure.canvas.get_supported_filetypes():
        raise InputError("a plot's name must end in its format: .png, .svg or .pdf", str(path))
    image = BytesIO()
    figure.savefig(image, format=kind, dpi=150)
    write_file(path, image.getvalue())
