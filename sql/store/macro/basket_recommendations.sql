-- Input:  reasons, from reasons.sql; basket (items), one row; optional labels (item, label); by and group_columns,
--         the user's and the working names of the group columns; sort; optional limit per group.
-- Output: one row per group and recommended item, with its best reason, best first.
-- This query is the body of the macro NAME_recommend, so it uses only syntax that DuckDB 1.5 can read.
with _apriori_candidates as (
    select reasons.*, unnest(reasons.consequent) as item, basket_row.items as basket_items
    from {{ reasons }} as reasons
    inner join (select coalesce(items, []) as items from {{ basket }}) as basket_row
        on len(list_filter(reasons.antecedent, lambda member: not list_contains(basket_row.items, member))) = 0
),

_apriori_best as (
    select candidates.* exclude (consequent, basket_items)
    from _apriori_candidates as candidates
    where not list_contains(candidates.basket_items, candidates.item)
    qualify row_number() over (
        partition by {{ list_columns(group_columns, 'candidates') }}candidates.item
        order by
            {{ order_recommendations('candidates', sort) }},
            len(candidates.antecedent) asc, candidates.antecedent asc
    ) = 1
)

select
    {{ name_group_columns(by, 'best') }}best.item,
    {% if labels %}
    labels.label,
    {% endif %}
    best.confidence,
    best.lift,
    best.support,
    best.antecedent,
    {% if labels %}
    list_transform(
        best.antecedent, lambda member: label_map.labels[list_position(label_map.items, member)]
    ) as antecedent_labels,
    {% endif %}
    best.reason
from _apriori_best as best
{% if labels %}
inner join {{ labels }} as labels on best.item = labels.item
cross join (
    select list(item) as items, list(label) as labels
    from {{ labels }}
    where item in (select unnest(antecedent) from _apriori_best)
) as label_map
{% endif %}
{% if limit %}
qualify row_number() over (
    {{ 'partition by best.' ~ group_columns | join(', best.') if group_columns }}
    order by {{ order_recommendations('best', sort) }}, best.item asc
) <= {{ limit }}
{% endif %}
order by {% for column in group_columns %}best.{{ column }} asc, {% endfor %}{{ order_recommendations('best', sort) }}, best.item asc
