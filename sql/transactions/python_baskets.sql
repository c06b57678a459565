-- Input:  baskets, a JSON literal with a list of lists of items; item_type, the SQL type of an item.
-- Output: one row per basket. `transaction_id` counts from 1, and `item` is the list.
with parsed as (
    select ({{ baskets }}::json)::{{ item_type }}[][] as baskets
)

select
    unnest(range(1, len(baskets) + 1)) as transaction_id,
    unnest(baskets) as item
from parsed
