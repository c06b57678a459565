"""Number formatting in messages."""

import pytest

from apriori_sql.formatting import format_percent


@pytest.mark.parametrize(
    ("fraction", "expected"), [(2999 / 3000, "99.97%"), (1, "100%"), (0, "0%"), (1e-7, "0.00001%"), (0.12345, "12.3%")]
)
def test_format_percent_never_rounds_to_0_or_100(fraction, expected):
    assert format_percent(fraction) == expected
