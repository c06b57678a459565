-- Input:  itemsets (grp, support, codes); partners (code, cumulative_strengths); items (code); max_itemset_size.
-- Output: one row per itemset of n >= 2 items in which every item has at least n - 1 links.
--   bound: an upper bound on its strength. Each item adds its n - 1 strongest links, and the sum is halved, because a
--   pair is counted at both of its items.
-- Every item's cumulative_strengths is padded with -inf to max_itemset_size, so that one flat list can index them all.
with lookup as (
    select flatten(list(
        list_resize(coalesce(partners.cumulative_strengths, []), {{ max_itemset_size }}, '-inf'::double)
        order by items.code
    )) as cumulative_strengths
    from {{ items }} as items
    left join {{ partners }} as partners on items.code = partners.code
),

bounded as (
    select
        itemsets.*,
        unnest([case when len(itemsets.codes) > 1 then list_sum(list_transform(
            itemsets.codes,
            lambda code: lookup.cumulative_strengths[code * {{ max_itemset_size }} + itemsets.list_offset]
        )) / 2 + 1e-6 else 0 end]) as bound
    from (select *, len(codes) - 1 - {{ max_itemset_size }} as list_offset from {{ itemsets }}) as itemsets
    left join lookup on true
)

select grp, support, codes, bound from bounded where bound > 0
