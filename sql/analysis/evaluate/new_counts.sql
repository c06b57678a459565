-- Input:  keyed_rules; keyed_itemsets; supports (itemset_id, support) and groups (grp, transactions), of the new
--         transactions; utilities (itemset_id, utility), given only with --value.
-- Output: one row per rule, with its old counts and its counts in the new transactions.
with keyed_supports as materialized (
    select keyed_itemsets.grp, keyed_itemsets.itemset_key, supports.itemset_id, supports.support
    from {{ supports }} as supports
    inner join {{ keyed_itemsets }} as keyed_itemsets on supports.itemset_id = keyed_itemsets.itemset_id
)

select
    rules.rule_id,
    rules.support_count,
    rules.antecedent_count,
    coalesce(itemsets.support, 0)::bigint as new_support_count,
    coalesce(antecedents.support, 0)::bigint as new_antecedent_count,
    coalesce(consequents.support, 0)::bigint as new_consequent_count,
    {% if utilities %}
    coalesce(utilities.utility, 0) as new_value,
    {% endif %}
    coalesce(grps.transactions, 0) as new_transactions
from {{ keyed_rules }} as rules
left join {{ groups }} as grps on rules.grp = grps.grp
{% for side in ['itemset', 'antecedent', 'consequent'] %}
left join keyed_supports as {{ side }}s
    on rules.grp = {{ side }}s.grp and rules.{{ side }}_key = {{ side }}s.itemset_key
{% endfor %}
{% if utilities %}
left join {{ utilities }} as utilities on itemsets.itemset_id = utilities.itemset_id
{% endif %}
