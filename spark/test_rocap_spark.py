"""The job's parts must give what rocap gives on the raw rows."""

import csv
import json
import os
import random
import subprocess

import pytest
from pyspark.sql import SparkSession
from rocap_spark import Refusal, collapse

ROCAP = os.environ.get("ROCAP", "rocap")
METRICS = "auc,ap,ap@40,ap-interp,pr-trapezoid,pauc@0.2,eer,ks,recall@fpr:0.1,f1@best:f1"


@pytest.fixture(scope="module")
def spark():
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", False)
    builder = builder.config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
    session = (
        builder.config("spark.sql.shuffle.partitions", 7).config("spark.sql.adaptive.enabled", False).getOrCreate()
    )
    yield session
    session.stop()


def save(spark, path, rows, schema=None):
    """The rows as a file, and as a frame whose partitions each hold every common score."""
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return spark.read.csv(
        str(path), header=True, schema=schema, escape='"', positiveInf="inf", negativeInf="-inf"
    ).repartition(13)


def score(draw, positive):
    odd = [0.0, -0.0, float("inf"), float("-inf")]
    value = draw.gauss(positive, 1)
    return draw.choice(odd) if draw.random() < 0.02 else round(value, draw.choice([1, 9]))


def results(*arguments):
    done = subprocess.run([ROCAP, *map(str, arguments), "--json"], capture_output=True, text=True, check=True)
    return [
        {key: value for key, value in result.items() if key != "file"} for result in json.loads(done.stdout)["results"]
    ]


def test_models_and_groups_equal_the_raw_rows(spark, tmp_path):
    draw = random.Random(1)
    rows = [["y", "a", "b", "site", "day"]]
    for _ in range(6000):
        positive = draw.random() < 0.1
        label = draw.choice(["1", "1.0", " 1"] if positive else ["0", "0.0"]) if draw.random() > 0.01 else "NA"
        second = draw.choice([score(draw, positive)] * 50 + ["", "NaN"])
        rows.append([label, score(draw, positive), second, draw.choice(["", 'a "b"', "北"]), draw.choice("12")])
    rows[1][0] = "1"
    frame = save(spark, tmp_path / "raw.csv", rows, "y string, a double, b string, site string, day int")
    collapse(
        frame,
        str(tmp_path / "parts"),
        label="y",
        scores=["a", "b"],
        by=["site", "day"],
        drop_missing=True,
        partitions=23,
    )
    assert len(list((tmp_path / "parts").glob("part-*"))) > 10
    raw = [tmp_path / "raw.csv", "-l", "y", "-s", "a,b", "--by", "site,day", "--drop-missing"]
    for command in (["eval", "-m", METRICS], ["eval", "--ci"], ["threshold"]):
        assert results(*command, tmp_path / "parts") == results(*command, *raw)
    curves = [
        subprocess.run([ROCAP, "curve", "roc", *source], capture_output=True, check=True)
        for source in ([tmp_path / "parts"], raw)
    ]
    assert curves[0].stdout == curves[1].stdout


def test_classes_equal_the_raw_rows_when_lower_is_positive(spark, tmp_path):
    draw = random.Random(2)
    classes = ["fox", "cat", "none"]
    labels = [draw.choice(classes) for _ in range(2000)]
    rows = [["y", "d1", "d2", "d3", "fold"]]
    rows += [[label, *(-score(draw, label == name) for name in classes), draw.choice("ab")] for label in labels]
    frame = save(spark, tmp_path / "raw.csv", rows)
    collapse(
        frame,
        str(tmp_path / "parts"),
        label="y",
        scores=rows[0][1:4],
        classes=classes,
        by=["fold"],
        lower_is_positive=True,
    )
    raw = [
        tmp_path / "raw.csv",
        "-l",
        "y",
        "-s",
        "d1,d2,d3",
        "--classes",
        "fox,cat,none",
        "--by",
        "fold",
        "--lower-is-positive",
    ]
    assert results("eval", tmp_path / "parts") == results("eval", *raw)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["1", "0.5"], ["0", "nan"]], "missing"),
        ([["1", "0.5"], ["2", "0.1"]], "--positive"),
        ([["1", "0.5"], ["1", "0.1"]], "two or more"),
        ([["1", "0.5"], ["0", "high"]], "not a plain number"),
    ],
)
def test_bad_rows_are_refused_before_anything_is_written(spark, tmp_path, rows, cause):
    with pytest.raises(Refusal, match=cause):
        collapse(
            save(spark, tmp_path / "raw.csv", [["y", "s"], *rows]), str(tmp_path / "parts"), label="y", scores=["s"]
        )
    assert not (tmp_path / "parts").exists()
