-- Input:  target (transaction_id), the table to append to; rows (transaction_id), the rows to append.
-- Output: one row with an id that occurs in both, or no rows.
select transaction_id
from {{ rows }}
where transaction_id::varchar in (select transaction_id::varchar from {{ target }})
limit 1
