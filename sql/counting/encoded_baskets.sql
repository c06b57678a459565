-- Input:  baskets (grp, item_ids); items (item_id, grp, rank, frequency_rank); statistics; mask_indexes; is_dense;
--         optional weight_unit, which divides each basket's `weight`.
-- Output: one row per basket, with the ranks of those of its items that are in `items`, and a mask of them.
-- An item's bit in the mask is its frequency_rank: items with frequency ranks 0 and 2 give mask_0 = 0b101.
-- `lookup` is one row of lists that are indexed by item_id. It is left joined because, with a cross join, DuckDB might
-- copy the lists into every row.
-- Baskets with fewer than two items are kept, because DuckDB would compute each list twice in order to filter on it.
with lookup as (
    select
        {% for index in mask_indexes %}
        list({{ get_mask_bit('items.frequency_rank', index) }} order by ids.item_id) as bits_{{ index }},
        {% endfor %}
        list(coalesce(items.rank, -1)::{{ choose_rank_type(statistics.rank_count) }} order by ids.item_id) as ranks
    from generate_series(1, (select max(item_id) from {{ items }})) as ids (item_id)
    left join {{ items }} as items on ids.item_id = items.item_id
)

select
    {% if weight_unit %}
    baskets.weight // {{ weight_unit }} as multiplicity,
    {% endif %}
    {% if is_dense %}
    {{ 'grps.last_rank' if statistics.has_groups else statistics.rank_count - 1 }} as last_rank,
    {% endif %}
    {% for index in mask_indexes %}
    list_bit_or(list_transform(baskets.item_ids, lambda id: lookup.bits_{{ index }}[id])) as mask_{{ index }},
    {% endfor %}
    list_filter(list_transform(baskets.item_ids, lambda id: lookup.ranks[id]), lambda rank: rank >= 0) as ranks
from {{ force_parallel_scan(baskets, 'len(item_ids)', 20000) }} as baskets
{% if statistics.has_groups %}
inner join (select distinct grp, rank + frequency_rank as last_rank from {{ items }}) as grps on baskets.grp = grps.grp
{% endif %}
left join lookup on true
