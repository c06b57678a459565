-- Input:  rows, any relation; columns, a list of _Column; formula_pattern.
-- Output: one row per input row, with nested values as JSON, and with ' before text that a spreadsheet would evaluate.
-- Some spreadsheets start a new cell after each semicolon, so JSON values have it as the equivalent escape \u003b.
select
    {% for column in columns %}
    {% if column.type_category.startswith('nested') %}
    replace(to_json({{ column.name }})::varchar, ';', '\u003b') as {{ column.header }}{{ ',' if not loop.last }}
    {% elif column.type_category == 'text' %}
    regexp_replace({{ column.name }}::varchar, {{ formula_pattern | literal }}, '\1''\2', 'g')
        as {{ column.header }}{{ ',' if not loop.last }}
    {% else %}
    {{ column.name }} as {{ column.header }}{{ ',' if not loop.last }}
    {% endif %}
    {% endfor %}
from {{ rows }}
