"""Times every command, and inputs of awkward shapes: bench/run shapes [NAME...]"""

import shlex
import sys

from inputs import made
from timing import ROCAP, timed

EVERY_METRIC = (
    "auc,ap,ap@100,ap-interp,ap-voc11,ap-coco101,pr-trapezoid,pauc@0.1,pauc-raw@0.1,eer,ks,recall@fpr:0.01,"
    "fpr@recall:0.9,precision@100,specificity@best:youden,f1@best:f1,accuracy@threshold:0.5,mcc@best:mcc"
)
PLAIN = "binary quoted crlf decimal-commas exponents words sorted equal packed mostly-positive million tenfold"
JOBS = {name: (name, "{rocap} eval {file} --json") for name in [*PLAIN.split(), "multiclass", "20000-classes"]} | {
    "users": ("users", "{rocap} eval {file} --by user -m macro-auc,map --json"),
    "tiny-groups": ("tiny-groups", "{rocap} eval {file} --by user -m macro-auc,map --json"),
    "users-table": ("users", "{rocap} eval {file} --by user -m macro-auc,map"),
    "tiny-groups-table": ("tiny-groups", "{rocap} eval {file} --by user -m macro-auc,map"),
    "pipe": ("binary", "cat {file} | {rocap} eval --json"),
    "one-thread": ("binary", "{rocap} eval {file} --threads 1 --json"),
    "every-metric": ("binary", "{rocap} eval {file} --json -m " + EVERY_METRIC),
    "ci": ("binary", "{rocap} eval {file} --ci --json"),
    "bootstrap": ("million", "{rocap} eval {file} --bootstrap 200 --json"),
    "compare": ("models", "{rocap} compare {file} -m auc --json"),
    "threshold": ("binary", "{rocap} threshold {file} --json"),
    "curve": ("binary", "{rocap} curve roc {file}"),
    "plot": ("binary", "{rocap} plot pr {file} -o plot.svg"),
    "report": ("binary", "{rocap} report {file} -o report.html"),
    "tenfold-pipe": ("tenfold", "cat {file} | {rocap} eval --json"),
    "tenfold-256M": ("tenfold", "cat {file} | {rocap} eval --memory 256M --json"),
    "30-million-64M": ("tenfold", "head -n 30000001 {file} | {rocap} eval --memory 64M --json"),
}

if __name__ == "__main__":
    print("| Job | File, MB | Seconds | ns a byte | Peak MB |\n|---|--:|--:|--:|--:|")
    for job in sys.argv[1:] or JOBS:
        source, command = JOBS[job]
        path = made(source)
        seconds, peak = timed(command.format(rocap=shlex.quote(ROCAP), file=path.name), runs=3)
        size = path.stat().st_size * (0.3 if job.startswith("30-million") else 1)
        print(f"| {job} | {size / 1e6:.0f} | {seconds:.3f} | {seconds / size * 1e9:.2f} | {peak:.0f} |", flush=True)
