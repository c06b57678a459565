-- Input:  baskets (tid, grp, item_ids and `columns`); shortlist (tid, item_id), from `related_shortlist.sql`;
--         candidates, from `related_candidates.sql`; limit.
-- Output: one row per basket that has a recommendation, with the global_ranks of its best candidates, best first:
--         related items by their summed score, and then popular items.
with baskets as materialized (
    select * from {{ baskets }}
),

scores as (
    select pairs.tid, pairs.item_id, sum(entries.exact_score) as score, min(entries.global_rank) as global_rank
    from (
        select shortlist.tid, shortlist.item_id, unnest(baskets.item_ids) as held_id
        from {{ shortlist }} as shortlist
        inner join baskets on shortlist.tid = baskets.tid
    ) as pairs
    inner join {{ candidates }} as entries
        on {{ pack_key('pairs.held_id', 'pairs.item_id') }} = {{ pack_key('entries.held_id', 'entries.item_id') }}
    group by pairs.tid, pairs.item_id
),

related_lists as (
    select tid, list(global_rank order by score desc, item_id asc) as global_ranks, list(item_id) as item_ids
    from scores
    group by tid
),

popular_lists as (
    select grp, list(struct_pack(item_id := item_id, global_rank := global_rank) order by global_rank) as entries
    from {{ candidates }}
    where held_id is null
    group by grp
),

filled as (
    select
        {{ list_columns(columns, 'baskets') }}case
            when len(related_lists.global_ranks) >= {{ limit }} then related_lists.global_ranks
            else list_concat(related_lists.global_ranks, list_transform(
                list_filter(
                    list_slice(popular_lists.entries, 1, len(baskets.item_ids) + {{ limit }}),
                    lambda entry: not list_contains(list_concat(baskets.item_ids, related_lists.item_ids), struct_extract(entry, 'item_id'))
                ),
                lambda entry: struct_extract(entry, 'global_rank')
            ))
        end as global_ranks
    from baskets
    left join related_lists on baskets.tid = related_lists.tid
    left join popular_lists on baskets.grp = popular_lists.grp
)

select * replace (global_ranks[:{{ limit }}] as global_ranks)
from filled
where len(global_ranks) > 0
