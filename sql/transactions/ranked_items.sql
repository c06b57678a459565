-- Input:  items (item_id, grp, support); groups (grp, transactions).
-- Output: one row per item, frequent or not, with the columns that SupportCounter needs. `rank` and `frequency_rank` are
--         as in `apriori/frequent_items.sql`, and `code` equals `item_id`.
select
    items.*,
    grps.transactions,
    (row_number() over (order by items.grp, items.support, items.item_id) - 1)::integer as rank,
    (row_number() over (partition by items.grp order by items.support desc, items.item_id desc) - 1)::integer as frequency_rank,
    items.item_id as code
from {{ items }} as items
inner join {{ groups }} as grps on items.grp = grps.grp
