-- Input:  target, the table to append to; expressions, the text of each key column in it.
-- Output: one row per key column and stored row that has an id: (column_index, cell).
select unnest(range({{ expressions | length }})) as column_index, unnest([{{ expressions | join(', ') }}]) as cell
from {{ target }}
where transaction_id is not null
