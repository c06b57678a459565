-- Input:  rows, a TransactionRows.
-- Output: one row per input row of each transaction with two or more distinct items, except the rows of its
--         held_out_item.
-- The held-out item is the one with the lowest md5 of 'transaction_id:item', which is the same in every DuckDB version.
with _apriori_held_out as (
    select
        {{ list_columns(rows.key_columns + rows.group_columns) }}arg_min(
            item,
            md5(concat_ws(':', {% for column in rows.id_columns %}{{ column }}::varchar, {% endfor %}item::varchar))
        ) as held_out_item
    from {{ rows.table }}
    where item is not null
    group by {{ (rows.key_columns + rows.group_columns) | join(', ') }}
    having min(item) != max(item)
)

select src.*, held_out.held_out_item
from {{ rows.table }} as src
inner join _apriori_held_out as held_out
    on {{ is_same_group('src', 'held_out', rows.group_columns) }}
    {% for key in rows.key_columns %}
    and src.{{ key }} = held_out.{{ key }}
    {% endfor %}
where src.item != held_out.held_out_item
