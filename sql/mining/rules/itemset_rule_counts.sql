-- Input:  rules (itemset_key); supports (grp, codes, itemset_key).
-- Output: one row per itemset that has rules, with their number, and with its codes as `path`.
select supports.grp, supports.codes as path, counts.rule_count
from (select itemset_key, count(*) as rule_count from {{ rules }} group by itemset_key) as counts
inner join {{ supports }} as supports on counts.itemset_key = supports.itemset_key
