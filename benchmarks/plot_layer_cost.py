"""Draws the CSV that layer_cost prints: layer_cost | python3 plot_layer_cost.py OUT.svg"""

import csv
import sys

import matplotlib.pyplot as plt


def main() -> None:
    rows = list(csv.DictReader(sys.stdin))
    lengths = sorted({int(row["tokens"]) for row in rows})
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "heed"})
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for panel, column, title in zip(panels, ["milliseconds", "mebibytes"], ["Time (ms)", "Memory (MiB)"], strict=True):
        for layer, marker in zip(dict.fromkeys(row["layer"] for row in rows), "ovs^D", strict=True):
            values = [float(row[column]) for row in rows if row["layer"] == layer]
            panel.loglog(lengths, values, marker=marker, markersize=4, label=layer)
        panel.set_xticks(lengths, [str(length) for length in lengths])
        panel.yaxis.set_major_formatter("{x:g}")
        panel.minorticks_off()
        panel.set(title=title, xlabel="Tokens in the sentence")
        panel.grid(alpha=0.3)
    panels[0].legend()
    figure.savefig(sys.argv[1], metadata={"Date": None})


if __name__ == "__main__":
    main()
