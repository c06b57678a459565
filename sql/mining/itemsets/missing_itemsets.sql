-- Input:  itemsets (grp, codes), whose supports are needed; supports (itemset_key, codes); hash_seed.
-- Output: one row per distinct non-empty itemset that is not in supports.
-- Codes are compared as well as keys, so an itemset whose key collides is added, and the collision is then detected.
with keyed as (
    select distinct grp, codes, {{ hash_itemset('codes', hash_seed) }} as itemset_key
    from {{ itemsets }}
    where len(codes) > 0
)

select keyed.grp, keyed.codes
from keyed
anti join {{ supports }} as supports on keyed.itemset_key = supports.itemset_key and keyed.codes = supports.codes
