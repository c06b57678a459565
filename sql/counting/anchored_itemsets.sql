-- Input:  itemsets (codes), each of two or more items; items (code, item_id, rank).
-- Output: the input rows, plus itemset_id, item_ids, and the two of those by which `itemset_matches.sql` finds it.
-- That statement pairs each occurrence of an anchor with its whole basket, so the anchors should have few occurrences.
-- A longer itemset is anchored at its rarest item. A pair is anchored at its more frequent item, because a few frequent
-- items are in nearly all frequent pairs.
with lookup as (
    select list(struct_pack(rank := rank, item_id := item_id) order by code) as items from {{ items }}
),

sorted as (
    select
        itemsets.*,
        list_transform(list_sort(list_select(lookup.items, itemsets.codes)), lambda member: struct_extract(member, 'item_id')) as item_ids
    from {{ itemsets }} as itemsets
    left join lookup on true
)

select
    *,
    (row_number() over (order by codes))::integer as itemset_id,
    item_ids[case when len(codes) = 2 then 2 else 1 end] as anchor_id,
    item_ids[case when len(codes) = 2 then 1 else 2 end] as partner_id
from sorted
