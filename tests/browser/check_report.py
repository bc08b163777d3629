"""Opens a tiny study's report in Chromium. Its argument is the path of neatris."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

SETTINGS = ["runs=2", "generations=3", "population=4", "test_games=2", "step_cap=400"]
CLIPPED_TEXT = """texts => texts.filter(text => {
    const box = text.getBoundingClientRect(), frame = text.closest("svg").getBoundingClientRect();
    return box.left < frame.left || box.right > frame.right
        || box.top < frame.top || box.bottom > frame.bottom;
}).map(text => text.textContent)"""


def expected_figures():
    names = {"curves", "curves-features", "curves-raw", "scores", "fronts", "sizes"}
    kinds = ["champion-neat", "champion-hyperneat", "substrate-hyperneat"]
    return names | {
        f"{kind}-{inputs}" for kind in kinds for inputs in ["features", "raw"]
    }


def check(index):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium")
        ).new_page()
        errors, requests = [], []
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(index.as_uri())

        assert not errors, errors
        assert requests == [index.as_uri()], requests
        drawn = page.locator("figure:has(svg path)").evaluate_all(
            "all => all.map(f => f.id)"
        )
        assert set(drawn) == expected_figures(), drawn
        clipped = page.locator("svg text").evaluate_all(CLIPPED_TEXT)
        assert not clipped, clipped
        for link in page.locator("a").all():
            assert (index.parent / link.get_attribute("href")).is_file(), link


def main(neatris):
    with tempfile.TemporaryDirectory() as study:
        settings = [f"--set={setting}" for setting in SETTINGS]
        subprocess.run([neatris, "run", "paper", "--out", study, *settings], check=True)
        subprocess.run([neatris, "report", study], check=True)
        check(Path(study, "report", "index.html"))
    print("The report passed in Chromium.")


if __name__ == "__main__":
    main(sys.argv[1])
