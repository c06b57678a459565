"""Drives Firefox through Marionette, with the subset of Playwright's `Page` interface that the shared tests use.

Playwright cannot open a page in Firefox ESR, which lacks the BiDi command emulation.setMediaFeaturesOverride.
"""

import json
import time

LOAD_TIMEOUT_SECONDS = 10


class FirefoxMouse:
    def __init__(self, marionette):
        self._marionette = marionette

    def _create_sequence(self):
        return self._marionette.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})

    def move(self, x, y):
        self._create_sequence().pointer_move(round(x), round(y)).perform()

    def down(self):
        self._create_sequence().pointer_down().perform()

    def up(self):
        self._create_sequence().pointer_up().perform()

    def dblclick(self, x, y):
        self._create_sequence().pointer_move(round(x), round(y)).click().click().perform()


class FirefoxKeyboard:
    def __init__(self, marionette):
        self._marionette = marionette

    def type(self, text):
        self._marionette.actions.sequence("key", "keyboard").send_keys(text).perform()


class FirefoxPage:
    def __init__(self, marionette):
        self._marionette = marionette
        self.mouse = FirefoxMouse(marionette)
        self.keyboard = FirefoxKeyboard(marionette)

    def goto(self, url):
        self._marionette.navigate(url)
        # `navigate` can return before a URL with a fragment has loaded.
        deadline = time.monotonic() + LOAD_TIMEOUT_SECONDS
        while not self.evaluate("url => location.href === url && document.readyState === 'complete'", url):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{url} did not load in {LOAD_TIMEOUT_SECONDS} s")
            time.sleep(0.02)

    def set_viewport_size(self, size):
        window = self._marionette.window_rect
        width, height = self.evaluate("() => [innerWidth, innerHeight]")
        if (width, height) != (size["width"], size["height"]):
            self._marionette.set_window_rect(
                width=window["width"] + size["width"] - width, height=window["height"] + size["height"] - height
            )

    def evaluate(self, function, argument=None):
        return self._marionette.execute_script(f"return ({function})(arguments[0])", [argument], sandbox=None)

    def eval_on_selector_all(self, selector, function):
        return self.evaluate(f"() => ({function})([...document.querySelectorAll({json.dumps(selector)})])")

    def inner_text(self, selector):
        return self.evaluate("selector => document.querySelector(selector).innerText", selector)

    def click(self, selector):
        self._marionette.find_element("css selector", selector).click()

    def select_option(self, selector, value):
        self.click(f"{selector} option[value={json.dumps(value)}]")
