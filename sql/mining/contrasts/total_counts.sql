-- Input:  candidates, from `candidates.sql`; items, from `items.sql`; optional other_counts (itemset, support), which are
--         partial sums by rowid for the candidates of two or more items.
-- Output: one row per candidate, with its counts on both sides. item_id is set for a candidate of one item.
select
    candidates.rowid as candidate_id,
    items.item_id,
    len(candidates.item_ids) as size,
    candidates.support as target_count,
    coalesce({{ 'other_counts.support, ' if other_counts }}items.other_count, 0)::bigint as other_count
from {{ candidates }} as candidates
left join {{ items }} as items on case when len(candidates.item_ids) = 1 then candidates.item_ids[1] end = items.item_id
{% if other_counts %}
left join (select itemset, sum(support) as support from {{ other_counts }} group by itemset) as other_counts
    on candidates.rowid = other_counts.itemset
{% endif %}
