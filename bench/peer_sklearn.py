"""The usual script: peer_sklearn.py FILE METRICS"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score


def value(frame: pd.DataFrame, metric: str) -> float:
    scores, truth = frame.filter(regex="^(score|p_)").to_numpy(), frame.filter(regex="^label").to_numpy()
    average, _, base = metric.rpartition("-")
    function = roc_auc_score if base == "auc" else average_precision_score
    if "user" in frame:
        return float(np.mean([function(rows.label, rows.score) for _, rows in frame.groupby("user")]))
    if average == "ovo":
        return float(roc_auc_score(truth[:, 0], scores, multi_class="ovo"))
    if truth.shape != scores.shape:
        truth = truth == np.arange(scores.shape[1])
    return float(function(truth, scores, average=average or "macro"))


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    print(*(value(table, metric) for metric in sys.argv[2].split(",")))
