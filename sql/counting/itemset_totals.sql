-- Input:  itemsets, from `anchored_itemsets.sql`; batch_totals, from `batch_totals.sql`; has_customers; has_utility.
-- Output: one row per itemset, with customer_count and top_customer_count if has_customers, and utility if has_utility.
select itemsets.* exclude (itemset_id, item_ids, anchor_id, partner_id), totals.* exclude (itemset_id)
from {{ itemsets }} as itemsets
inner join (
    select
        itemset_id,
        {% if has_customers %}
        sum(customer_count)::bigint as customer_count,
        max(top_customer_count) as top_customer_count,
        {% endif %}
        {% if has_utility %}
        coalesce(sum(utility), 0) as utility
        {% endif %}
    from {{ batch_totals }}
    group by itemset_id
) as totals on itemsets.itemset_id = totals.itemset_id
