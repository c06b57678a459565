-- Input:  pairs (prefix_id, partner_id, support, weight), which are ranks; factors, from `score_factors.sql`.
-- Output: one row per pair and direction that the options allow, with its score.
{% for item, related in [('prefix_id', 'partner_id'), ('partner_id', 'prefix_id')] %}
{{ 'union all' if not loop.first }}
select
    items.item_id,
    related.item_id as related_id,
    pairs.support,
    pow(pairs.weight / items.item_divisor / related.related_divisor, 2) as score
from {{ pairs }} as pairs
inner join {{ factors }} as items on pairs.{{ item }} = items.rank
inner join {{ factors }} as related on pairs.{{ related }} = related.rank
where items.in_antecedent and related.is_recommendable and items.category != related.category
{% endfor %}
