-- Input:  counts, from `total_counts.sql` or this template. Of the baskets that a contrast newly covers: item_counts, and
--         optional target_counts and other_counts (itemset, support), partial sums for the longer candidates.
-- Output: one row per candidate, with its counts in the baskets that are still not covered.
{% set sides = {'target': target_counts, 'other': other_counts} %}
select
    counts.candidate_id,
    counts.item_id,
    counts.size,
    {% for side, table in sides.items() %}
    (counts.{{ side }}_count - coalesce({{ side ~ '_counts.support, ' if table }}items.{{ side }}_count, 0))::bigint as {{ side }}_count,
    {% endfor %}
from {{ counts }} as counts
left join {{ item_counts }} as items on counts.item_id = items.item_id
{% for side, table in sides.items() if table %}
left join (select itemset, sum(support) as support from {{ table }} group by itemset) as {{ side }}_counts
    on counts.candidate_id = {{ side }}_counts.itemset
{% endfor %}
