-- Input:  pairs, from `pairs.sql`, with top_customer_count.
-- Output: the input rows, in which a pair is no link if one customer has a quarter or more of its transactions.
--         is_removed_link is true if that is the only reason.
select
    * replace (is_link and 4 * top_customer_count < support as is_link),
    pairs.is_link and 4 * top_customer_count >= support as is_removed_link
from {{ pairs }} as pairs
