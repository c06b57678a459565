-- Input:  target (transaction_id), the table to append to.
-- Output: one row: the next id to generate, and whether the table is empty.
select coalesce(max(try_cast(transaction_id::varchar as bigint)), 0) + 1 as next_id, count(*) = 0 as is_empty
from {{ target }}
