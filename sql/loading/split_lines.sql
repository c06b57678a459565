-- Input:  lines (line_number, content) without quotes; delimiter; column_indexes, the cells that are needed as columns.
-- Output: one row per line: cN for each of column_indexes, line_number, and the list `cells`, of any length.
with line_cells as (
    select
        line_number,
        {% if delimiter == ' ' %}
        list_filter(string_split(replace(content, chr(9), ' '), ' '), lambda cell: cell != '') as cells
        {% else %}
        string_split(content, {{ delimiter | literal }}) as cells
        {% endif %}
    from {{ lines }}
    -- This prevents filter pushdown, which would split a line again for each cell that a later filter tests.
    offset 0
)

select
    {% for index in column_indexes %}
    nullif(cells[{{ index + 1 }}], '') as c{{ index }},
    {% endfor %}
    line_number,
    cells
from line_cells
