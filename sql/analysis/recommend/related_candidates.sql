-- Input:  related, from `store/related_rows.sql`, and popular_reasons, from `store/macro/reasons.sql`, both with `grp`;
--         run_items (grp, item, item_id).
-- Output: one row per related item of a list, and per popular item, which has no held_id.
--   global_rank: the rank among all rows, so the pair that contributes most to a basket's score has the lowest.
--   list_position: the rank within the list of the held item, from 1.
with pairs as (
    select
        related.grp,
        held.item_id as held_id,
        related.related_item as item,
        related.confidence,
        related.lift,
        related.support,
        [related.item] as antecedent,
        'related' as reason,
        related.score,
        related.exact_score
    from {{ related }} as related
    inner join {{ run_items }} as held on related.grp = held.grp and related.item = held.item
    union all by name
    select grp, consequent[1] as item, confidence, lift, support, antecedent, reason from {{ popular_reasons }}
)

select
    pairs.*,
    run_items.item_id,
    (row_number() over (
        order by coalesce(pairs.score, pairs.support) desc, pairs.held_id asc, run_items.item_id asc
    ))::integer as global_rank,
    (row_number() over (partition by pairs.held_id order by pairs.score desc))::integer as list_position
from pairs
inner join {{ run_items }} as run_items on pairs.grp = run_items.grp and pairs.item = run_items.item
