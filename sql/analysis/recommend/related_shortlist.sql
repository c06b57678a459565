-- Find the items that may be among a basket's `limit` best, from only the first `depth` entries of its items' lists.
-- Input:  baskets (tid, item_ids); candidates, from `related_candidates.sql`; depth; limit.
-- Output: one row per basket and such item, or one row with the item_id 0 if the basket needs a greater depth.
-- The unread entries can add at most `tail` to an item: the sum of each list's next score. If the limit-th best partial
-- sum is 5 and the tail is 2, only items with a partial sum of 3 or more can reach 5. With a tail of 6, any item could.
with baskets as materialized (
    select tid, item_ids from {{ baskets }}
),

contributions as (
    select occurrences.tid, entries.item_id, entries.score
    from (select tid, unnest(item_ids) as held_id from baskets) as occurrences
    inner join (
        -- The next scores are summed under the item_id 0.
        select held_id, case when list_position <= {{ depth }} then item_id else 0 end as item_id, score
        from {{ candidates }}
        where list_position <= {{ depth + 1 }}
    ) as entries on occurrences.held_id = entries.held_id
    union all
    select tid, unnest(item_ids) as item_id, '-inf'::double as score from baskets
),

partial_sums as materialized (
    select tid, item_id, sum(score) as score from contributions group by tid, item_id having sum(score) > 0
),

-- The factor allows for rounding in the sums.
bounds as materialized (
    select
        tid,
        coalesce(max(case when item_id > 0 then score end, {{ limit }})[{{ limit }}], 0) * (1 - 1e-9) as cutoff,
        max(case when item_id = 0 then score else 0 end) as tail
    from partial_sums
    group by tid
)

select partial_sums.tid, partial_sums.item_id
from partial_sums
inner join bounds on partial_sums.tid = bounds.tid
where case
    when bounds.tail > bounds.cutoff then partial_sums.item_id = 0
    else partial_sums.item_id > 0 and partial_sums.score + bounds.tail >= bounds.cutoff
end
