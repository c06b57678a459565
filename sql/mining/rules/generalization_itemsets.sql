-- Input:  generalizations, from `direct_generalizations.sql`; supports (itemset_key, codes); hash_seed.
-- Output: one row per itemset whose support is needed to score X' => Y: X', and the union of X' and Y.
-- A key cannot be decoded, so the codes come from the superset that still has removed_item.
with removals as (
    select distinct unnest([subset_key, xor(subset_key, consequent_key)]) as needed_key, removed_item
    from {{ generalizations }}
)

select supersets.grp, list_filter(supersets.codes, lambda code: code != removals.removed_item) as codes
from removals
inner join {{ supports }} as supersets
    on xor(removals.needed_key, {{ hash_item('removals.removed_item', hash_seed) }}) = supersets.itemset_key
