"""A script written for speed, with Polars to read and NumPy to sort: peer_polars.py FILE METRICS"""

import sys

import numpy as np
import polars as pl
from numpy.typing import NDArray


def auc_and_ap(truth: NDArray[np.bool_], scores: NDArray[np.float64]) -> dict[str, float]:
    """Sorting each side's values is several times faster than an argsort of both."""
    positives, negatives = np.sort(scores[truth]), np.sort(scores[~truth])
    firsts = np.flatnonzero(np.append(True, positives[1:] != positives[:-1]))
    tied = np.diff(firsts, append=len(positives))
    below, through = (negatives.searchsorted(positives[firsts], side) for side in ("left", "right"))
    found = len(positives) - firsts
    return {
        "auc": float(tied @ (below + through) / (2 * len(positives) * len(negatives))),
        "ap": float(tied @ (found / (found + len(negatives) - below)) / len(positives)),
    }


def values(frame: pl.DataFrame, metrics: list[str]) -> list[float]:
    if "user" in frame.columns:
        label, found = pl.col("label"), pl.col("label").sum()
        auc = ((pl.col("score").rank() * label).sum() - found * (found + 1) / 2) / (found * (pl.len() - found))
        return [frame.group_by("user").agg(auc=auc).select(pl.mean("auc")).item()]
    scores, truth = (frame.select(pl.col(pattern)).to_numpy() for pattern in ("^(score|p_).*$", "^label.*$"))
    truth = truth == (1 if truth.shape == scores.shape else np.arange(scores.shape[1]))
    columns = [auc_and_ap(truth[:, k], scores[:, k]) for k in range(scores.shape[1])]
    return [
        auc_and_ap(truth, scores)["ap"]
        if metric == "micro-ap"
        else float(np.mean([one[metric.split("-")[-1]] for one in columns]))
        for metric in metrics
    ]


if __name__ == "__main__":
    print(*values(pl.read_csv(sys.argv[1]), sys.argv[2].split(",")))
