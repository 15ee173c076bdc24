"""Times rocap beside two Python scripts, and checks that all three agree: bench/run speed [NAME...]"""

import shlex
import sys
from pathlib import Path

import numpy as np
from inputs import made
from timing import INPUTS, ROCAP, timed

# The input, the metrics, rocap's further flags, and whether the Polars script can do it.
JOBS = {
    "small": ("small", "auc,ap", "", True),
    "binary": ("binary", "auc,ap", "", True),
    "ties": ("ties", "auc,ap", "", True),
    "multiclass": ("multiclass", "macro-ap,micro-ap", "", True),
    "multilabel": ("multilabel", "macro-ap,micro-ap", "", True),
    "users": ("users", "macro-auc", "--by user", True),
    "ovo-auc": ("100-classes", "ovo-auc", "", False),
    "samples-ap": ("few-tagged-rows", "samples-ap", "", False),
}


def row(name: str) -> str:
    source, metrics, flags, has_polars = JOBS[name]
    path = made(source)

    def script(peer: str) -> str:
        return shlex.join(
            [sys.executable, str(Path(__file__).resolve().with_name(f"peer_{peer}.py")), path.name, metrics]
        )

    def answer() -> list[float]:
        return [float(word) for word in (INPUTS / "answer").read_text().split()]

    own = timed(f"{shlex.quote(ROCAP)} eval {path.name} -m {metrics} {flags} -f value > answer")
    expected, cells = answer(), [f"{own.seconds:.3f} s, {own.megabytes:.0f} MB"]
    for peer, runs in (("polars", 5 if has_polars else 0), ("sklearn", 1)):
        if runs == 0:
            cells.append("")
            continue
        other = timed(f"{script(peer)} > answer", runs)
        np.testing.assert_allclose(answer(), expected, rtol=0, atol=1e-9)
        cells.append(f"{other.seconds:.2f} s, {other.megabytes:.0f} MB ({other.seconds / own.seconds:.1f}x)")
    size = path.stat().st_size
    shown = f"{size / 1e6:.0f} MB" if size > 1e6 else f"{size / 1e3:.0f} kB"
    return f"| {name} | {shown} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Job | File | rocap | Polars and NumPy | pandas and scikit-learn |\n|---|--:|--:|--:|--:|")
    for job in sys.argv[1:] or JOBS:
        print(row(job), flush=True)
