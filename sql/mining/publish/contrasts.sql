-- Input:  selections, the contrasts in order; counts, from `mining/contrasts/total_counts.sql`; labeled_items (code, item,
--         label), whose codes are item ids; target_total; other_total.
-- Output: NAME_contrasts, one row per contrast.
with selections as (
    select
        unnest(range(1, {{ selections | length + 1 }}))::integer as rank,
        unnest({{ selections | map(attribute='candidate_id') | list | literal }}::bigint[]) as candidate_id,
        unnest({{ selections | map(attribute='item_ids') | list | literal }}::integer[][]) as item_ids,
        unnest({{ selections | map(attribute='strength') | list | literal }}::double[]) as strength,
        unnest({{ selections | map(attribute='target_count') | list | literal }}::bigint[]) as covered_count
),

members as (
    select members.rank, list(items.item order by items.code) as items, list(items.label order by items.code) as labels
    from (select rank, unnest(item_ids) as code from selections) as members
    inner join {{ labeled_items }} as items on members.code = items.code
    group by members.rank
)

select
    selections.rank,
    members.items,
    members.labels,
    counts.size::integer as size,
    counts.target_count,
    counts.other_count,
    counts.target_count / {{ target_total }} as target_share,
    counts.other_count / {{ other_total }} as other_share,
    target_share / other_share as ratio,
    selections.strength,
    sum(selections.covered_count) over (order by selections.rank) / {{ target_total }} as cumulative_coverage
from selections
inner join members on selections.rank = members.rank
inner join {{ counts }} as counts on selections.candidate_id = counts.candidate_id
order by selections.rank
