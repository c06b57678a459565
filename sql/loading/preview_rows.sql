-- Input:  long_rows (key_N, item) of a suggested plan; key_length.
-- Output: one row per input row: transaction_id and item as trimmed text.
-- row_number() makes DuckDB keep the input order even if preserve_insertion_order is off.
select
    row_number() over () as row_position,
    {% for index in range(key_length) %}{{ " || '|' || " if index }}trim(key_{{ index }}::varchar){% endfor %} as transaction_id,
    {{ trim_cell('item::varchar') }} as item
from {{ long_rows }}
