-- Input:  itemsets (codes), a temporary table; items (code, rank).
-- Output: one row per itemset (its rowid) and member other than the rarest, which is its prefix_item.
-- node_id identifies the pair of the prefix item and the member. The tidset of {a, b, c} is the intersection of the
-- tidsets of {a, b} and {a, c}, so it has two rows and a bitmap_count of 2.
with codes as (
    select rowid as itemset, len(codes) as size, unnest(codes) as code
    from {{ itemsets }}
    where len(codes) > 1
),

members as materialized (
    select codes.itemset, codes.size, items.rank
    from codes
    inner join {{ items }} as items on codes.code = items.code
),

prefixes as (
    select itemset, min(rank) as prefix_item from members group by itemset
)

select
    members.itemset,
    members.size - 1 as bitmap_count,
    members.rank,
    prefixes.prefix_item,
    {{ pack_key('prefixes.prefix_item', 'members.rank') }} as node_id
from members
inner join prefixes on members.itemset = prefixes.itemset and members.rank > prefixes.prefix_item
