-- Input:  itemset_table and rule_table, NAME_itemsets and NAME_rules; group_ids (grp, group_0, ...); seed, for the hash
--         keys; has_all_subsets, whether every antecedent and consequent is itself a stored itemset.
-- Output: one row per stored itemset, antecedent or consequent of a group, with an id and its hash key.
with all_itemsets as (
    select {{ number_group_columns(by, 'itemsets') }}itemsets.items from {{ itemset_table }} as itemsets
    {% for side in ['antecedent', 'consequent'] if not has_all_subsets %}
    union
    select {{ number_group_columns(by, 'rules') }}rules.{{ side }} as items from {{ rule_table }} as rules
    {% endfor %}
)

select
    (row_number() over ())::integer as itemset_id,
    grps.grp,
    all_itemsets.items,
    {{ hash_itemset('all_itemsets.items', seed) }} as itemset_key
from all_itemsets
inner join {{ group_ids }} as grps on {{ is_same_group('all_itemsets', 'grps', group_columns) }}
