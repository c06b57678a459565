-- Input:  baskets, from `baskets.sql`; attribute, the name of a transaction attribute.
-- Output: one row, with the number of transactions that lack the attribute, and one that has two values of it, if any.
select count(*) - count({{ attribute }}) as missing_count, min({{ attribute }}_conflict) as first_conflict
from {{ baskets }}
