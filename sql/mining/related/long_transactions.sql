-- Input:  baskets (long_transaction_id, item_ids); item_dictionary (item_id, is_source_item); max_items; limit.
-- Output: one row for each of the `limit` longest transactions with more than max_items distinct items, not counting
--         ancestors, with the number of all such transactions.
select members.long_transaction_id, count(*) as item_count, count(*) over () as transaction_count
from (select grp, long_transaction_id, unnest(item_ids) as item_id from {{ baskets }}) as members
where members.item_id in (select dictionary.item_id from {{ item_dictionary }} as dictionary where dictionary.is_source_item)
group by members.grp, members.long_transaction_id
having count(*) > {{ max_items }}
order by item_count desc, members.long_transaction_id asc
limit {{ limit }}
