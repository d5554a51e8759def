"""The paper's figures 6 and 8 to 11, each with both splits."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from classifier.bubbles.paper.experiment import Results

COLOURS = {"by frame": "#d55e00", "by night": "#0072b2"}
VIEWS = {"raw": "Raw frames", "radon": "Radon"}


def draw_figures(results: Results, folder: Path, caption: str) -> None:
    figures = {6: _eigenvalues, 8: _sweep, 9: _contributions, 10: _search, 11: _accuracy_and_time}
    for number, draw in figures.items():
        figure = Figure(figsize=(10, 6.5 if number == 9 else 4.2), layout="constrained")
        title = draw(figure, results)
        figure.suptitle(f"{title} ({caption})", parse_math=False)
        figure.axes[-1].legend()
        figure.savefig(folder / f"figure-{number}.png", dpi=110)


def _eigenvalues(figure: Figure, results: Results) -> str:
    for axes, (view, title) in zip(figure.subplots(1, 2), VIEWS.items(), strict=True):
        for split, colour in COLOURS.items():
            values = results.detectors[split, f"2dpca-{view}"].eigenvalues_
            leading = 100 * values[:50] / values.sum()
            axes.semilogy(np.arange(len(leading)) + 1, leading, ".-", color=colour, label=split)
        axes.set(title=title, xlabel="Component", ylabel="Share of the eigenvalues (%)")
    return "Eigenvalues of the image covariance"


def _sweep(figure: Figure, results: Results) -> str:
    for table, axes, title in zip(
        (1, 2), figure.subplots(1, 2, sharey=True), VIEWS.values(), strict=True
    ):
        for split, colour in COLOURS.items():
            rows = [row for row in results.rows if (row.table, row.split) == (table, split)]
            points = [(100 * (row.eigenvalue_cut or 0), 100 * row.accuracy) for row in rows]
            axes.plot(*np.transpose(points), "o-", color=colour, label=split)
            for row, point in zip(rows, points, strict=True):
                axes.annotate(
                    row.components, point, (0, 6), textcoords="offset points", size=7, ha="center"
                )
        axes.set(title=title, xlabel="Eigenvalue cut (%)", ylabel="Test accuracy (%)")
        axes.ticklabel_format(useOffset=False)
    return "Accuracy against the number of components"


def _contributions(figure: Figure, results: Results) -> str:
    for (left, right), (view, title) in zip(figure.subplots(2, 2), VIEWS.items(), strict=True):
        for offset, (split, colour) in zip((-0.2, 0.2), COLOURS.items(), strict=True):
            detector = results.detectors[split, f"xai-{view}"]
            places = np.arange(len(detector.shares_)) + 1 + offset
            left.bar(places, detector.eigenvalues_[: len(places)], 0.4, color=colour, log=True)
            right.bar(places, 100 * detector.shares_, 0.4, color=colour, label=split)
        left.set(title=title, xlabel="Component", ylabel="Eigenvalue")
        right.set(title=title, xlabel="Component", ylabel="Contribution (%)")
    return "Each component's eigenvalue and contribution"


def _search(figure: Figure, results: Results) -> str:
    for axes, (view, title) in zip(figure.subplots(1, 2, sharey=True), VIEWS.items(), strict=True):
        for split, colour in COLOURS.items():
            detector = results.detectors[split, f"xai-{view}"]
            accuracy, kept = 100 * detector.accuracy_by_count_, len(detector.components_)
            axes.plot(np.arange(len(accuracy)) + 1, accuracy, ".-", color=colour, label=split)
            axes.plot(kept, accuracy[kept - 1], "o", color=colour, fillstyle="none", markersize=12)
        axes.set(
            title=title, xlabel="Components, best first", ylabel="Validation accuracy, balanced (%)"
        )
    return "The search for the smallest, most accurate model"


def _accuracy_and_time(figure: Figure, results: Results) -> str:
    rows = [row for row in results.rows if row.table == 3]
    models = list(dict.fromkeys(row.model for row in rows))
    for axes, split in zip(figure.subplots(1, 2, sharex=True, sharey=True), COLOURS, strict=True):
        for row in (row for row in rows if row.split == split):
            marker = "osD^v<>PXh"[models.index(row.model)]
            axes.semilogx(
                max(row.seconds, 0.01), 100 * row.accuracy, marker, label=row.model, markersize=8
            )
        axes.set(title=f"Split {split}", xlabel="Time (s)", ylabel="Test accuracy (%)")
    return "Accuracy against time"
