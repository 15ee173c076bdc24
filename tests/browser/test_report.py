"""Drives the HTML report in Chromium."""

import csv
import json
import os
import random
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

ROCAP = os.environ.get("ROCAP", "rocap")
HOSTILE = "<script>alert(1)</script>"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    draw = random.Random(1)
    path = tmp_path_factory.mktemp("report") / "preds.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["label", "old_score", "</script><b>new_score", "site"])
        for _ in range(3000):
            label = int(draw.random() < 0.2)
            writer.writerow(
                [label, round(draw.gauss(label, 1), 2), draw.gauss(2 * label, 1), draw.choice([HOSTILE, "北京", "b"])]
            )
    command = [ROCAP, "report", path, "--by", "site", "--min", "auc=0.8", "-o", path.with_suffix(".html")]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 1
    return path


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"), args=OFFLINE
        )


@pytest.fixture
def page(browser, data):
    """The open report. The test fails if it logs anything, opens a dialog or requests anything else."""
    page, events, address = browser.new_page(), [], data.with_suffix(".html").as_uri()
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: request.url == address or events.append(request))
    page.goto(address)
    yield page
    page.close()
    assert events == []


@pytest.mark.parametrize("model", [0, 1])
def test_the_slider_gives_the_matrix_of_rocap_threshold(page, data, model):
    page.select_option("#series", index=model)
    last, cursors = int(page.get_attribute("#slider", "max")), set()
    for stop in (None, 0, last // 3, last // 2, last):
        if stop is not None:
            page.fill("#slider", str(stop))
        point = "best:f1" if stop is None else f"threshold:{page.inner_text('#threshold')}"
        printed = subprocess.run([ROCAP, "threshold", data, "--at", point, "--json"], capture_output=True, check=True)
        expected = json.loads(printed.stdout)["results"][model]["points"][0]
        for cell in ("tp", "fp", "fn", "tn"):
            assert int(page.inner_text(f"#{cell}").replace(",", "")) == expected[cell]
        cursor = page.locator(".cursor").first
        cursors.add((cursor.get_attribute("cx"), cursor.get_attribute("cy")))
    assert len(cursors) >= 4


def test_text_from_the_data_is_shown_as_text(page):
    assert page.get_by_role("cell", name=HOSTILE, exact=True).first.is_visible()
    assert page.get_by_role("cell", name="</script><b>new_score", exact=True).first.is_visible()
    assert "FAIL" in page.inner_text(".verdict.fail")


def test_a_heading_sorts_its_table(page):
    table = page.locator("table.grid").last
    orders = []
    for _ in range(2):
        table.get_by_text("auc", exact=True).click()
        orders.append([float(text.split()[0]) for text in table.locator("tbody td:nth-child(4)").all_inner_texts()])
    assert len(orders[0]) == 3
    assert orders[0] == sorted(orders[0]) == orders[1][::-1]


def test_it_fits_a_phone_and_follows_a_dark_theme(page):
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
