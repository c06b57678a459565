-- Input:  data_rows (cells); names, one for each cell; indicator_count; false_values; true_values.
-- Output: one row per input row: (key_N, passthrough_N, items, invalid_position, invalid_cell).
-- Each of the first indicator_count cells gives its name if it is true, and is invalid if it is neither true nor false.
-- The remaining cells are categorical, and give name=value.
with indicator_rows as (
    select *, list_transform(cells[:{{ indicator_count }}], lambda cell: {{ parse_indicator('cell', false_values | literal, true_values | literal) }}) as indicators
    from {{ data_rows }}
)

select
    columns('^(key|passthrough)_\d+$'),
    list_where({{ names[:indicator_count] | literal }}, list_transform(indicators, lambda is_present: is_present is true))
    {% if names[indicator_count:] %}
    || list_filter(
        [{% for name in names[indicator_count:] %}{{ (name ~ '=') | literal }} || nullif(cells[{{ indicator_count + loop.index }}], ''), {% endfor %}],
        lambda item: item is not null
    )
    {% endif %}
        as items,
    list_position(indicators, null) as invalid_position,
    cells[invalid_position] as invalid_cell
from indicator_rows
