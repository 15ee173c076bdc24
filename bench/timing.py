"""Runs a command a few times, and keeps its best time and its peak memory."""

import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

ROCAP = os.environ.get("ROCAP", "rocap")
INPUTS = Path(os.environ.get("ROCAP_BENCH_DIR", Path(__file__).parent.parent / "target" / "bench-inputs"))


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def timed(command: str, runs: int = 5) -> Timing:
    """`command` is for a shell, and runs in INPUTS. GNU time reports the memory of its largest process."""
    timings = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "sh", "-c", command],
            cwd=INPUTS,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=True,
        )
        timings.append(Timing(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024))
    return Timing(min(timing.seconds for timing in timings), max(timing.megabytes for timing in timings))
