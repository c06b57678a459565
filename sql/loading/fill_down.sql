-- Fill in the columns that a file writes only in the first row of each transaction, as merged cells do.
-- Input:  parsed_rows; column_indexes, those columns, of which the first is the transaction id; key_indexes, the
--         columns of the transaction's key; is_text, true if the cells are untrimmed text.
-- Output: one row per input row. A key column is filled from its own last value, so one date can cover several
--         receipts. Any other column is filled from the last row that has an id.
-- Each value is wrapped in a list, so that `ignore nulls` also copies a blank. For example, the (id, store) rows
-- (1, 'north'), (2, NULL), (NULL, NULL) end with (2, NULL), not (2, 'north').
select
    * replace (
        {% for index in column_indexes %}
        {% set anchor = 'c' ~ (index if index in key_indexes else column_indexes[0]) %}
        (last_value(
            case when {{ trim_cell(anchor) if is_text else anchor }} is not null then [c{{ index }}] end ignore nulls
        ) over (order by row_position))[1] as c{{ index }},
        {% endfor %}
    )
from (select row_number() over () as row_position, * from {{ parsed_rows }})
order by row_position
