"""Checks that need Python's libraries or a browser. `.ci/run` sets NEATRIS to the program."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def neatris():
    def run(*arguments, stdin=None):
        command = [os.environ["NEATRIS"], *map(str, arguments)]
        return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    return run


@pytest.fixture
def start():
    """Starts neatris in the background, for no longer than the test."""
    processes = []

    def start(*arguments):
        command = [os.environ["NEATRIS"], *map(str, arguments)]
        processes.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def page():
    """A Chromium page that notes its requests and its errors."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.errors, page.requested = [], []
        page.on("console", lambda message: page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(error))
        page.on("request", lambda request: page.requested.append(request.url))
        yield page
