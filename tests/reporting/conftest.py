"""Fixtures that open reports in headless Chromium and Firefox."""

import os
import shutil
from functools import partial
from itertools import count

import duckdb
import pytest
from firefox_page import FirefoxPage
from helpers import EXAMPLES

import apriori_sql

# This must run before the module is imported, for its failed assertions to show their values.
pytest.register_assert_rewrite("report_helpers")

from report_helpers import DESKTOP_WIDTH, PHONE_WIDTH  # noqa: E402


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
    chromium_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium_path:
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        # Chromium's sandbox cannot start as root.
        yield driver.chromium.launch(executable_path=chromium_path, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture(scope="module")
def browser_errors():
    """The console errors, uncaught exceptions, dialogs and subresource requests of the current test."""
    return []


@pytest.fixture(scope="module")
def pages_by_width(browser, browser_errors):
    pages = {}
    for width in (DESKTOP_WIDTH, PHONE_WIDTH):
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, has_touch=width == PHONE_WIDTH)
        page.set_default_timeout(10_000)
        page.on("console", lambda message: message.type == "error" and browser_errors.append(message.text))
        page.on("pageerror", lambda error: browser_errors.append(error))
        page.on("dialog", lambda dialog: browser_errors.append(dialog))
        page.on("request", lambda request: request.is_navigation_request() or browser_errors.append(request.url))
        pages[width] = page
    return pages


@pytest.fixture(scope="module")
def firefox_page(tmp_path_factory):
    driver = pytest.importorskip("marionette_driver.marionette", reason="needs the dev extra")
    firefox_path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not firefox_path:
        pytest.skip("needs Firefox")
    log_path = tmp_path_factory.mktemp("firefox") / "gecko.log"
    # With port 0, Firefox listens on any free port.
    marionette = driver.Marionette(bin=firefox_path, headless=True, port=0, gecko_log=str(log_path))
    try:
        marionette.start_session()
        yield FirefoxPage(marionette)
    finally:
        marionette.cleanup()


@pytest.fixture
def load_report(tmp_path):
    """A function that writes a report, loads it in `page` and returns `page`."""
    file_numbers = count()

    def load_report(page, database, width=DESKTOP_WIDTH, fragment="", height=800, **options):
        path = apriori_sql.report(database, tmp_path / f"{next(file_numbers)}.html", **options)
        page.set_viewport_size({"width": width, "height": height})
        page.goto(f"{path.as_uri()}#{fragment}")
        return page

    return load_report


@pytest.fixture
def open_report(pages_by_width, browser_errors, load_report):
    """A function that writes a report and returns its page in Chromium. Any browser error fails the test."""
    browser_errors.clear()

    def open_report(database, width=DESKTOP_WIDTH, **options):
        page = pages_by_width[PHONE_WIDTH if width <= PHONE_WIDTH else DESKTOP_WIDTH]
        return load_report(page, database, width, **options)

    yield open_report
    assert not browser_errors


@pytest.fixture(params=["chromium", "firefox"])
def open_in_each_browser(request, load_report):
    """Like `open_report`, once per browser. The test can use only the methods that `FirefoxPage` has."""
    if request.param == "chromium":
        return request.getfixturevalue("open_report")
    return partial(load_report, request.getfixturevalue("firefox_page"))


@pytest.fixture(scope="module")
def shop_con():
    """A connection with three runs on examples/shop.csv: `apriori`, `small`, and `stores`, which has groups."""
    with duckdb.connect() as con:
        apriori_sql.mine(con, file=EXAMPLES / "shop.csv", min_count=15)
        apriori_sql.mine(con, "apriori_transactions", name="small", min_count=70)
        apriori_sql.mine(con, "apriori_transactions", name="stores", by="store", min_support="5.5%")
        yield con
