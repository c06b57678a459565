-- Input:  lines (line_number, content), delimiter.
-- Output: one row: an upper bound on the cells in a line, and the first line that ends inside a quoted cell, or NULL.
{% set opening_quote = '(^|\\Q' ~ delimiter ~ '\\E) ?"' %}
select
    coalesce(max(strlen(content) - strlen(replace(content, {{ delimiter | literal }}, ''))), 0) + 1 as max_width,
    min(line_number) filter (where regexp_matches(
        -- Remove closed quoted cells. A match consumes the delimiter on both sides, so double the delimiters first.
        regexp_replace(
            replace(content, {{ delimiter | literal }}, {{ (delimiter * 2) | literal }}),
            {{ (opening_quote ~ '([^"]|"")*"([^"]|$)') | literal }}, 'x', 'g'
        ),
        {{ opening_quote | literal }}
    )) as unclosed_quote_line
from {{ lines }}
