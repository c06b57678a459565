-- Input:  baskets (grp, item_ids), of one partition; shards (item_id, shard).
-- Output: one row per basket and shard that has one of its items, with the basket's items of that shard and of later ones.
-- If a basket's three items are in shards 0, 2 and 2, shard 0 gets all three, shard 1 none, and shard 2 the last two.
-- Shards are looked up in a list indexed by item id, because a join and a regrouping into baskets would take gigabytes.
with lookup as (
    select list(shards.shard order by ids.item_id) as shard_by_item_id
    from generate_series(1, (select max(item_id) from {{ shards }})) as ids (item_id)
    left join {{ shards }} as shards on ids.item_id = shards.item_id
),

baskets_with_shards as (
    select
        baskets.grp,
        baskets.item_ids,
        list_transform(baskets.item_ids, lambda id: lookup.shard_by_item_id[id]) as shards
    from {{ baskets }} as baskets
    left join lookup on true
),

basket_copies as (
    select grp, item_ids, shards, unnest(list_distinct(shards)) as shard from baskets_with_shards
)

select
    shard,
    grp,
    list_where(item_ids, list_transform(shards, lambda item_shard: coalesce(item_shard >= shard, false))) as item_ids
from basket_copies
