-- Input:  candidates (antecedent_key, last_consequent_item); supports (itemset_key, codes); hash_seed.
-- Output: one row per distinct antecedent and last consequent item, with the antecedent's codes.
-- A key cannot be decoded, so the codes come from the superset that also has last_consequent_item. That superset is
-- the itemset or an antecedent of the previous level, so it is already in supports.
with removals as (
    select distinct
        xor(antecedent_key, {{ hash_item('last_consequent_item', hash_seed) }}) as superset_key,
        last_consequent_item
    from {{ candidates }}
)

select supersets.grp, list_filter(supersets.codes, lambda code: code != removals.last_consequent_item) as codes
from removals
inner join {{ supports }} as supersets on removals.superset_key = supersets.itemset_key
