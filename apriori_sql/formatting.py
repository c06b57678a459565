"""Formats numbers and text for messages."""

import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction


def _format_rounded(value: Fraction, digits: int, rounding: str) -> str:
    return f"{Context(digits, rounding).divide(value.numerator, value.denominator).normalize():f}"


def format_rounded_down(value: Fraction, digits: int = 3) -> str:
    """Round `value` down to `digits` significant digits, so that it meets the result as a minimum threshold."""
    return _format_rounded(value, digits, ROUND_FLOOR)


def format_rounded_up(value: Fraction, digits: int = 3) -> str:
    """Round `value` up to `digits` significant digits, so that it meets the result as a maximum threshold."""
    return _format_rounded(value, digits, ROUND_CEILING)


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def escape_control_characters(text: str) -> str:
    """Escape control and bidirectional characters, which a terminal would interpret. Newlines are kept."""
    return re.sub("[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda match: ascii(match[0])[1:-1], text)


def format_percent(fraction: float) -> str:
    """Format `fraction` as a percentage with 3 significant digits, or more if it would wrongly round to 100%."""
    for digits in range(3, 18):
        percent = Context(digits).create_decimal_from_float(100.0 * fraction).normalize()
        if (percent == 100) == (fraction == 1):
            return f"{percent:f}%"
    return f"{99.9:f}%"


def format_ratio(numerator: int, denominator: int) -> str:
    return f"{numerator}/{denominator} = {format_percent(numerator / denominator)}"


def escape_markdown(text: str) -> str:
    return re.sub(r"\r\n|[\0-\x1f]", "<br>", re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text))


def format_amount(value: float) -> str:
    """Format a sum of --value with two decimals, or with 3 significant digits if it is too small for that."""
    return f"{value:.3g}" if 0 < abs(value) < 0.1 else f"{value:,.2f}"


def join_labels(labels: list[str]) -> str:
    """Join `labels` with " + ", and quote each label that contains a separator."""
    return " + ".join(f'"{label}"' if " + " in label or " => " in label else label for label in labels)
