"""Shows progress in Jupyter, without widgets."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Progress is shown only after this delay, so a short run shows nothing.
_DISPLAY_DELAY_SECONDS = 0.5


class _ProgressHandler(logging.Handler):
    """Shows each log message of the creating thread in one line of cell output, replacing the previous one."""

    def __init__(self, display: Any) -> None:
        super().__init__()
        self._display = display
        self._start_time = time.monotonic()
        self._thread_id = threading.get_ident()
        self.display_handle: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        seconds = time.monotonic() - self._start_time
        if record.thread == self._thread_id and seconds > _DISPLAY_DELAY_SECONDS:
            text = {"text/plain": f"{record.getMessage()} ({seconds:.0f} s)"}
            self.display_handle = self.display_handle or self._display(text, raw=True, display_id=True)
            self.display_handle.update(text, raw=True)


@contextmanager
def show_notebook_progress(logger: logging.Logger) -> Iterator[None]:
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        yield
        return
    handler, previous_level = _ProgressHandler(ipython.display.display), logger.level
    logger.addHandler(handler)
    logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
    try:
        yield
    finally:
        logger.setLevel(previous_level)
        logger.removeHandler(handler)
        if handler.display_handle:
            handler.display_handle.update({"text/plain": ""}, raw=True)
