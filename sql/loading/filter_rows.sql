-- Input:  parsed_rows (c0, c1, ..., cells) of a text file; first_index, the first key or item column;
--         excluded_rows, a map from column index to text for the footer and for the header.
-- Output: one row per input row that is not blank and matches none of excluded_rows.
-- Each `case` starts with cheap tests that accept most rows.
select *
from {{ parsed_rows }}
where
    case
        when c{{ first_index }} between '!' and '~' then true
        else regexp_matches(array_to_string(cells, ''), '[^\s\pZ]')
    end
    {% for excluded_row in excluded_rows %}
    and case
        {% for index, text in excluded_row.items() %}
        {% if loop.first %}
        when strlen(c{{ index }}) < {{ text.encode() | length }} then true
        when contains(c{{ index }}, {{ text | literal }}) is not true then true
        {% endif %}
        when {{ trim_cell('c' ~ index) }} is distinct from {{ text | literal }} then true
        {% endfor %}
    end
    {% endfor %}
