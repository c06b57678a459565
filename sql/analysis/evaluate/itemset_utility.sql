-- Input:  batch, a TidsetBatch; previous_totals, this query's result for the preceding batches, if any; itemset_items
--         (itemset_id, item_id), given only with a taxonomy.
-- Output: one row per itemset, with the total utility of its items' rows in the transactions that contain it.
-- With a taxonomy, two items of an itemset can be ancestors of the same source row, so adding the items' utilities
-- would count that row twice. The rows are therefore joined to each match, and grouped by their source item, `value`,
-- to count once.
with {% if itemset_items %}
row_utilities as (
    select tid, entry.item_id, entry.value, sum(entry.utility) as utility
    from (select tid, unnest(utilities) as entry from {{ batch.baskets }})
    group by all
),

{% endif %}
match_utilities as (
    {% if itemset_items %}
    select matches.itemset_id, coalesce(any_value(row_utilities.utility), 0) as utility
    from {{ batch.matches }} as matches
    inner join {{ itemset_items }} as itemset_items on matches.itemset_id = itemset_items.itemset_id
    inner join row_utilities on matches.tid = row_utilities.tid and itemset_items.item_id = row_utilities.item_id
    group by matches.itemset_id, matches.tid, row_utilities.value
    {% else %}
    select itemset_id, utility from {{ batch.matches }}
    {% endif %}
    {% if previous_totals %}
    union all
    select itemset_id, utility from {{ previous_totals }}
    {% endif %}
)

select itemset_id, sum(utility) as utility
from match_utilities
group by itemset_id
