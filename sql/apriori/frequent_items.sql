-- Apriori, step 1: the frequent items.
-- Input:  items (item_id, grp, support); thresholds (grp, transactions, min_count).
-- Output: one row per item that is frequent in its group, with three numbers:
--   rank: the order of the search, rarest first. It is unique across groups, and consecutive within one.
--   frequency_rank: the reverse order within the group, so 0 is its most frequent item.
--   code: the order of item_id, so a sorted list of codes decodes to a sorted list of items.
-- Items a, b, c with supports 9, 2, 5 have ranks 2, 0, 1, frequency ranks 0, 2, 1 and codes 1, 2, 3.
select
    items.*,
    thresholds.transactions,
    thresholds.min_count,
    (row_number() over (order by items.grp, items.support, items.item_id) - 1)::integer as rank,
    (row_number() over (partition by items.grp order by items.support desc, items.item_id desc) - 1)::integer as frequency_rank,
    (row_number() over (order by items.item_id))::integer as code
from {{ items }} as items
inner join {{ thresholds }} as thresholds on items.grp = thresholds.grp
where items.support >= thresholds.min_count
