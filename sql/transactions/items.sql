-- Input:  item_dictionary; item_bucket_supports (item_id, support); item_counts; item_attributes, the names of those of
--         `label` and `category` that item_counts has.
-- Output: one row per group and item, with its `item_id`, `support`, `label` and --across `category`.
-- An item's label or category is its most frequent one over all groups. Ties go to the one that sorts first.
with {% for attribute in item_attributes %}
{{ attribute }}_modes as (
    select value, arg_min({{ attribute }}, (-rows_with_id, {{ attribute }})) as {{ attribute }}
    from (select item as value, {{ attribute }}, sum(rows_with_id) as rows_with_id from {{ item_counts }} group by all)
    where {{ attribute }} is not null and rows_with_id > 0
    group by value
),

{% endfor %}
supports as (
    select item_id, sum(support)::bigint as support from {{ item_bucket_supports }} group by item_id
)

select
    dictionary.item_id,
    any_value(dictionary.grp) as grp,
    any_value(dictionary.item) as item,
    {% for attribute in ['label', 'category'] %}
    {{ 'any_value(' ~ attribute ~ '_modes.' ~ attribute ~ ')' if attribute in item_attributes else 'null::varchar' }} as {{ attribute }},
    {% endfor %}
    any_value(supports.support) as support
from {{ item_dictionary }} as dictionary
inner join supports on dictionary.item_id = supports.item_id
{% for attribute in item_attributes %}
left join {{ attribute }}_modes on dictionary.value = {{ attribute }}_modes.value and dictionary.is_source_item
{% endfor %}
group by dictionary.item_id
