"""Opens a report's page in Chromium."""

import pytest


def opened(chromium, address, **settings):
    page = chromium.new_page(**settings)
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(address)
    return page


def reader_of(page, unit):
    section = page.locator("details", has=page.get_by_text(f"Read any {unit}"))
    section.locator("summary").click()
    section.locator(".item").wait_for()
    return section
