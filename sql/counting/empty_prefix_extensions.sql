-- Input:  items (rank, frequency_rank) of dense data.
-- Output: one row per item, as an extension of its group's empty prefix, whose prefix_item is -1 - last_rank as in
--         `counting/merged_baskets.sql`.
select rank as node_id, -1 - (rank + frequency_rank) as prefix_item, rank
from {{ items }}
