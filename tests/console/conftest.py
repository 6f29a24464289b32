"""Chromium, and a server on a demo lake. A script's error or an outside request fails the test."""

import shutil

import pytest
from console.demo_lake import fill
from console.driver import Console
from playwright.sync_api import expect, sync_playwright
from support.lake import Lake
from support.server import Server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on the path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_console(browser):
    """Opens the console of a server, in a new profile."""
    opened = []

    def open_it(server):
        opened.append(Console(browser, server))
        return opened[-1]

    yield open_it
    for each in opened:
        each.close()


@pytest.fixture(scope="session")
def demo_server(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("demo") / "lake")
    fill(lake)
    with Server(lake) as running:
        yield running


@pytest.fixture
def demo(open_console, demo_server):
    """All tests share its lake, so none may change it."""
    return open_console(demo_server)


@pytest.fixture
def console(open_console, server):
    """On the test's own lake, which starts empty."""
    return open_console(server)
