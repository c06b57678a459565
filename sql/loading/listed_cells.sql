-- Input:  cells_json, a JSON array with an array of cells for each column. One literal parses faster than thousands.
-- Output: one row per cell: (column_index, cell).
select column_index, unnest(cells) as cell
from (
    select generate_subscripts(columns, 1) - 1 as column_index, unnest(columns) as cells
    from (select from_json({{ cells_json | literal }}, '[["varchar"]]') as columns)
)
