-- Input:  relation; column_types by name; cleans_values, which trims VARCHAR columns.
-- Output: one row per input row, with the columns renamed c0, c1, ... and JSON values extracted as text.
select
    {% for name, sql_type in column_types.items() %}
    {% set column = name | identifier %}
    {% if sql_type == 'JSON' %}
    {{ trim_cell('(' ~ column ~ " ->> '$')") }} as c{{ loop.index0 }},
    {% elif sql_type == 'JSON[]' %}
    {{ column }} ->> '$[*]' as c{{ loop.index0 }},
    {% elif sql_type == 'VARCHAR' and cleans_values %}
    {{ trim_cell(column) }} as c{{ loop.index0 }},
    {% else %}
    {{ column }} as c{{ loop.index0 }},
    {% endif %}
    {% endfor %}
from {{ relation }}
