-- Input:  rows (transaction_id, item), in file order. Only the first 50,000 are read.
-- Output: one row for each of the first three transactions, with its sorted distinct items.
with first_rows as (
    select row_number() over () as row_position, transaction_id, item
    from {{ rows }}
    limit 50000
)

select
    transaction_id::varchar as transaction_id,
    list_sort(list_distinct(list(item)))::varchar[] as items
from first_rows
where transaction_id is not null
group by transaction_id
order by min(row_position)
limit 3
