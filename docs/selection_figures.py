"""Run the simulations of selection.md, and rewrite its figures and its table.

python docs/selection_figures.py
"""

import re
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from scipy.stats import chi2

import eefsym as ee
from eefsym.selection.figure import STYLES

SEED = 0
TRIALS = 10_000
HIGHEST_ORDER = 8
EQUAL, UNEQUAL, NOTHING = [1, 1, 1], [100, 1, 1], []
SNRS = np.arange(-20, 31, 2.5)
SIZES = [12, 16, 25, 40, 64, 100, 160, 250, 400, 640, 1000, 2500]
CASES = [
    ("Equal amplitudes", EQUAL, 100, -15),
    ("Equal amplitudes", EQUAL, 100, -5),
    ("Equal amplitudes", EQUAL, 16, 20),
    ("Equal amplitudes", EQUAL, 1000, -10),
    ("Equal amplitudes", EQUAL, 40, -10),
    ("The first 100 times larger", UNEQUAL, 40, -10),
    ("None", NOTHING, 40, None),
    ("None", NOTHING, 2500, None),
]


def right_choices(amplitudes, n, snr_db, highest=HIGHEST_ORDER):
    """How often each criterion finds the number of cosines; `snr_db` is that of amplitude 1."""
    rng = np.random.default_rng(SEED)
    H = np.sqrt(2) * np.cos(np.pi * np.outer(np.arange(n) + 0.5, np.arange(1, highest + 1)) / n)
    signal = H[:, : len(amplitudes)] @ amplitudes * 10 ** ((snr_db or 0) / 20)
    selection = ee.select(signal + rng.normal(size=(TRIALS, n)), H)
    return {name: np.mean(chosen == len(amplitudes)) for name, chosen in selection.best.items()}


def draw(axes, title, values, results, label):
    for name, style in STYLES.items():
        axes.plot(values, [r[name] for r in results], label=name.upper(), markersize=3, **style)
    axes.set(title=title, xlabel=label, xscale="log" if label == "N" else "linear", ylim=(0, 1.02))
    axes.grid(alpha=0.3)


def panels(ylabel):
    figure, axes = pyplot.subplots(1, 2, figsize=(10, 3.8), sharey=True, layout="constrained")
    axes[0].set_ylabel(ylabel)
    return figure, *axes


def against_snr():
    figure, left, right = panels("probability of the right order")
    for axes, n in [(left, 16), (right, 100)]:
        results = [right_choices(EQUAL, n, snr) for snr in SNRS]
        draw(axes, f"N = {n}", SNRS, results, "SNR of each cosine (dB)")
    return figure


def against_size():
    figure, left, right = panels("probability of the right order")
    for axes, title, amplitudes in [
        (left, "Three cosines at \N{MINUS SIGN}10 dB", EQUAL),
        (right, "The first of them 100 times larger", UNEQUAL),
    ]:
        draw(axes, title, SIZES, [right_choices(amplitudes, n, -10) for n in SIZES], "N")
    return figure


def false_alarms():
    figure, left, right = panels("probability of an order above 0")
    for axes, highest in [(left, 1), (right, HIGHEST_ORDER)]:
        results = [right_choices(NOTHING, n, None, highest) for n in SIZES]
        alarms = [{name: 1 - share for name, share in result.items()} for result in results]
        draw(axes, f"No signal, orders 0 to {highest}", SIZES, alarms, "N")
    left.axhline(chi2.sf(1, 1), color="black", linestyle=":", label="EEF as N grows")
    return figure


def table():
    lines = ["| Signal | N | SNR | EEF | AIC | BIC | MDL |", "|---|--:|--:|--:|--:|--:|--:|"]
    for title, amplitudes, n, snr in CASES:
        shares = [f"{share:.2f}" for share in right_choices(amplitudes, n, snr).values()]
        cells = [f"**{share}**" if share == max(shares) else share for share in shares]
        level = "" if snr is None else f"{snr} dB"
        lines.append(f"| {title} | {n} | {level} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def example():
    t = np.linspace(0, 10, 80)
    x = 2 + t - 0.9 * t**2 + 0.08 * t**3 + np.random.default_rng(1).normal(size=80)
    return ee.select_polynomial(t, x, max_order=6).plot()


def main():
    folder = Path(__file__).parent
    (folder / "figures").mkdir(exist_ok=True)
    for make in (example, against_snr, against_size, false_alarms):
        figure = make()
        figure.axes[0].legend()
        figure.savefig(folder / "figures" / f"selection_{make.__name__}.png", dpi=100)
    page = folder / "selection.md"
    text = re.sub(r"(?m)^\| Signal .*\n(\|.*\n)*", table(), page.read_text("utf-8"))
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
