"""The console in one tab, found as a user finds things: by role and label."""

import os
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect


class Console:
    def __init__(self, browser, server):
        self.server = server
        self.lake = server.lake
        self.faults = []
        self.context = browser.new_context(
            viewport={"width": 1360, "height": 900}, locale="en-US", timezone_id="UTC"
        )
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: self.faults.append(f"a dialog: {dialog.message}"))
        self.page.on("console", self.check_message)
        self.page.on("request", self.check_request)

    def check_message(self, message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)

    def check_request(self, request):
        if not request.url.startswith((self.server.url + "/", "blob:")):
            self.faults.append(f"a request for {request.url}")

    def close(self):
        self.context.close()
        assert not self.faults, self.faults

    def go(self, page, **params):
        self.page.goto(f"{self.server.url}/ui/#/{page}?{urlencode(params)}")

    def role(self, role, name):
        return self.page.get_by_role(role, name=name, exact=True)

    def click(self, role, name):
        self.role(role, name).click()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).select_option(option)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def rows(self, grid):
        """The text of each cell, once the grid has a row."""
        rows = self.role("table", grid).locator("tbody tr")
        expect(rows.first).to_be_visible()
        return rows.evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent))")

    def column(self, grid, number):
        """The cells of a column, for expect(). The first is 1."""
        return self.role("table", grid).locator(f"tbody td:nth-child({number})")

    def stat(self, label):
        return self.role("group", label).locator(".stat-value")

    def run(self, sql):
        self.role("textbox", "Statement").fill(sql)
        self.click("button", "Run")

    def log_in(self, name, password):
        self.role("textbox", "User").fill(name)
        self.page.get_by_label("Password").fill(password)
        self.page.keyboard.press("Enter")

    def settle(self, name):
        """Requires that all has loaded without an error, and keeps a picture if asked to."""
        expect(self.role("status", "Loading")).to_have_count(0)
        expect(self.page.get_by_role("alert")).to_have_count(0)
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
