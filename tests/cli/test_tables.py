from apriori_sql.cli.tables import render_table


def test_a_narrow_terminal_wraps_headers_but_no_number_or_short_word():
    columns = ["item", *(f"excess_value_{index}" for index in range(9))]
    *header_lines, _, row_line = render_table(columns, [["parmesan", *[1770.9] * 9]], width=40).splitlines()
    assert row_line.split() == ["parmesan", *["1770.900"] * 9]
    assert header_lines[0].split() == ["excess_"] * 9
