"""Run the simulations of selection.md, and rewrite its figures and its tables.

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
SENSORS = 8
APART, CLOSE = [0, 30], [0, 5]  # degrees from broadside
SNAPSHOTS = [12, 16, 25, 40, 64, 100, 160, 250, 400, 640, 1000]
SOURCE_CASES = [
    ("30° apart", APART, 100, [-15, -15]),
    ("30° apart", APART, 100, [-10, -10]),
    ("30° apart", APART, 100, [-5, -5]),
    ("30° apart", APART, 12, [10, 10]),
    ("30° apart", APART, 4, [10, 10]),
    ("5° apart", CLOSE, 100, [-5, -5]),
    ("30° apart, unequal", APART, 100, [30, -8]),
    ("None", [], 100, []),
    ("None", [], 1000, []),
]


def right_choices(amplitudes, n, snr_db, highest=HIGHEST_ORDER):
    """How often each criterion finds the number of cosines; `snr_db` is that of amplitude 1."""
    rng = np.random.default_rng(SEED)
    H = np.sqrt(2) * np.cos(np.pi * np.outer(np.arange(n) + 0.5, np.arange(1, highest + 1)) / n)
    signal = H[:, : len(amplitudes)] @ amplitudes * 10 ** ((snr_db or 0) / 20)
    return shares_of(len(amplitudes), [ee.select(signal + rng.normal(size=(TRIALS, n)), H)])


def right_counts(degrees, n, snr_db):
    """How often each criterion finds the number of sources at a half-wavelength line array."""
    rng = np.random.default_rng(SEED)
    phases = np.pi * np.outer(np.arange(SENSORS), np.sin(np.radians(degrees)))
    steering = np.exp(1j * phases) * 10 ** (np.array(snr_db) / 20)

    def circular(rows):  # A tenth of the trials at a time, to bound the memory.
        return rng.normal(size=(TRIALS // 10, rows, 2 * n)).view(complex)

    records = (steering @ circular(len(degrees)) + circular(SENSORS) for _ in range(10))
    return shares_of(len(degrees), list(map(ee.select_sources, records)))


def shares_of(order, selections):
    return {name: np.mean([s.best[name] == order for s in selections]) for name in STYLES}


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


def sources_against_snr():
    figure, left, right = panels("probability of the right count")
    snrs = SNRS[SNRS <= 10]
    for axes, degrees in [(left, APART), (right, CLOSE)]:
        results = [right_counts(degrees, 100, snr) for snr in snrs]
        title = f"Two sources {degrees[1]}° apart, N = 100"
        draw(axes, title, snrs, results, "SNR of each source (dB)")
    return figure


def sources_against_size():
    figure, left, right = panels("probability of the right count")
    for axes, title, snr in [
        (left, "Two sources 30° apart, at \N{MINUS SIGN}10 dB", -10),
        (right, "The first of them at 30 dB", [30, -10]),
    ]:
        draw(axes, title, SNAPSHOTS, [right_counts(APART, n, snr) for n in SNAPSHOTS], "N")
    return figure


def table(heading, cases, simulate):
    lines = [f"| {heading} | N | SNR | EEF | AIC | BIC | MDL |", "|---|--:|--:|--:|--:|--:|--:|"]
    for title, signal, n, snr in cases:
        shares = [f"{share:.2f}" for share in simulate(signal, n, snr).values()]
        cells = [f"**{share}**" if share == max(shares) else share for share in shares]
        level = ", ".join(f"{each} dB" for each in dict.fromkeys(np.ravel(snr or [])))
        lines.append(f"| {title} | {n} | {level} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def example():
    t = np.linspace(0, 10, 80)
    x = 2 + t - 0.9 * t**2 + 0.08 * t**3 + np.random.default_rng(1).normal(size=80)
    return ee.select_polynomial(t, x, max_order=6).plot()


def main():
    folder = Path(__file__).parent
    (folder / "figures").mkdir(exist_ok=True)
    for make in (
        example,
        against_snr,
        against_size,
        false_alarms,
        sources_against_snr,
        sources_against_size,
    ):
        figure = make()
        figure.axes[0].legend()
        figure.savefig(folder / "figures" / f"selection_{make.__name__}.png", dpi=100)
    page = folder / "selection.md"
    text = page.read_text("utf-8")
    for heading, *how in [
        ("Signal", CASES, right_choices),
        ("Sources", SOURCE_CASES, right_counts),
    ]:
        text = re.sub(rf"(?m)^\| {heading} .*\n(\|.*\n)*", table(heading, *how), text)
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
