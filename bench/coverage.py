"""How often each 95% interval holds the truth, and each test tells equal models apart: bench/run coverage [DESIGN...]

Scores are normal with unit variance, 10% of rows are positive, and every trial has its own seed.
"""

import json
import os
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from timing import ROCAP

TRIALS = int(os.environ.get("TRIALS", "2000"))
SETTINGS = [(rows, auc) for rows in (200, 2000) for auc in (0.7, 0.85, 0.95)]
# The truth is the value on this many rows.
POPULATION = 8_000_000
UNIT = 20


class Design(NamedTuple):
    metrics: str
    flags: str = ""
    # The share of a score's variance that rows of one unit have in common.
    shared: float = 0.0
    test: str = ""


DESIGNS = {
    "closed form": Design("auc,ap"),
    "bootstrap": Design("auc,ap,pauc@0.1,eer,recall@fpr:0.1,ks,f1@best:f1", "--bootstrap 2000"),
    "clusters": Design("auc,ap", "--cluster unit", 0.3),
    "queries": Design("map,macro-auc", "--by unit", 0.3),
    "paired": Design("auc,ap,ks,f1@best:f1", test="paired"),
    "unpaired": Design("auc,ap", "--unpaired", test="unpaired"),
    "paired clusters": Design("auc,ap", "--cluster unit", 0.3, "paired"),
    "paired queries": Design("map", "--by unit", 0.3, "paired"),
}


def sample(draw: np.random.Generator, rows: int, auc: float, shared: float) -> pl.DataFrame:
    """Two equally good models whose errors are correlated. A unit shifts its positives and its negatives apart."""
    label, unit = draw.binomial(1, 0.1, rows), np.arange(rows) // UNIT

    def noise() -> Any:
        return shared**0.5 * draw.normal(size=(rows // UNIT, 2))[unit, label] + (1 - shared) ** 0.5 * draw.normal(
            size=rows
        )

    signal = 2**0.5 * NormalDist().inv_cdf(auc) * label + 0.5**0.5 * noise()
    return pl.DataFrame({"label": label, "unit": unit} | {model: signal + 0.5**0.5 * noise() for model in "ab"})


def rocap(command: str, frames: list[pl.DataFrame]) -> Any:
    with tempfile.TemporaryDirectory() as directory:
        paths = [f"{directory}/{index}.csv" for index in range(len(frames))]
        for frame, path in zip(frames, paths, strict=True):
            frame.write_csv(path)
        done = subprocess.run(
            [ROCAP, *command.split(), *paths, "-l", "label", "--json"], capture_output=True, check=True
        )
    return json.loads(done.stdout)


def trial_of(name: str, rows: int, auc: float) -> Callable[[int], list[bool | None]]:
    """A trial says for each metric whether the interval held or the test cried wolf; None if rocap declined to say."""
    design, seed = DESIGNS[name], [zlib.crc32(name.encode()), rows, int(100 * auc)]
    asked = f"-m {design.metrics} {design.flags} --threads 1"

    def false_alarms(index: int) -> list[bool | None]:
        draw = np.random.default_rng([*seed, index])
        frames = [sample(draw, rows, auc, design.shared) for _ in range(1 if design.test == "paired" else 2)]
        found = rocap(f"compare -s {'a,b' if len(frames) == 1 else 'a'} --seed {index} {asked}", frames)
        return [None if test["p"] is None else test["p"] < 0.05 for test in found["comparisons"]]

    if design.test:
        return false_alarms
    population = sample(np.random.default_rng(seed), POPULATION, auc, design.shared)
    grouping = design.flags if design.flags.startswith("--by") else ""
    truth = rocap(f"eval -s a -m {design.metrics} {grouping}", [population])["results"][0]["metrics"]

    def covers(index: int) -> list[bool | None]:
        frame = sample(np.random.default_rng([*seed, index + 1]), rows, auc, design.shared)
        intervals = rocap(f"eval -s a --ci --seed {index} {asked}", [frame])["results"][0]["intervals"]
        return [
            None if ends["low"] is None else ends["low"] <= truth[metric] <= ends["high"]
            for metric, ends in intervals.items()
        ]

    return covers


def rates(name: str, rows: int, auc: float) -> list[str]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        trials = list(pool.map(trial_of(name, rows, auc), range(TRIALS)))
    return [f"{100 * np.mean([hit for hit in hits if hit is not None]):.1f}" for hits in zip(*trials, strict=True)]


if __name__ == "__main__":
    print("| Design | Metric |", " | ".join(f"{rows}, {auc}" for rows, auc in SETTINGS), "|")
    print("|---|---|" + "--:|" * len(SETTINGS))
    for name in sys.argv[1:] or DESIGNS:
        columns = [rates(name, rows, auc) for rows, auc in SETTINGS]
        for metric, *cells in zip(DESIGNS[name].metrics.split(","), *columns, strict=True):
            print(f"| {name} | `{metric}` |", " | ".join(cells), "|", flush=True)
