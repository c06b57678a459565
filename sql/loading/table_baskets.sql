-- Input:  data_rows (cells); names, one for each cell; padding; missing_numbers;
--         bins, the (1-based position, cut points, labels) of each binned column.
-- Output: one row per input row: (key_N, passthrough_N, items, invalid_position, invalid_cell).
-- Each item is name=value, or name=label in a binned column, where a cell is invalid unless it is a number or missing.
-- `when false` keeps the last `case` valid if there are no bins.
select
    columns('^(key|passthrough)_\d+$'),
    list_filter(list_transform(cells, lambda cell, cell_position: list_extract({{ names | literal }}, cell_position) || '=' || case
        {% for cell_position, points, labels in bins %}
        when cell_position = {{ cell_position }} then {{ label_bin('cell', points, labels) }}
        {% endfor %}
        when cell is distinct from {{ padding | literal }} then cell
    end), lambda item: item is not null) as items,
    case
        {% for cell_position, _, _ in bins %}
        when
            {{ parse_number('cells[' ~ cell_position ~ ']') }} is null
            and lower(cells[{{ cell_position }}]) not in {{ (missing_numbers + ((padding or '') | lower,)) | literal }}
            then {{ cell_position }}
        {% endfor %}
        when false then 0
    end as invalid_position,
    cells[invalid_position] as invalid_cell
from {{ data_rows }}
