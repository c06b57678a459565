-- Input:  keyed_itemsets; keyed_rules; key_columns, names of hash key columns of keyed_rules.
-- Output: one row per itemset whose key some rule of its group has in one of key_columns.
select itemsets.*
from {{ keyed_itemsets }} as itemsets
semi join (select grp, unnest([{{ key_columns | join(', ') }}]) as itemset_key from {{ keyed_rules }}) as rule_keys
    on itemsets.grp = rule_keys.grp and itemsets.itemset_key = rule_keys.itemset_key
