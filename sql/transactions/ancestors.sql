-- Input:  taxonomy, with an item in the column `key` and its ancestors in the columns `levels`, nearest first;
--         items (item), the source's items; comparison, the two sides of the equality between an item and a key.
-- Output: one row per member and ancestor, both as text. A member is an item (`is_item`) or a category.
-- A key that equals one of the source's items takes that item's text: 7 becomes 7.0 if items are DOUBLE.
with _apriori_lineages as (
    select
        coalesce(items.item::varchar, taxonomy.{{ key | identifier }}::varchar) as item,
        list_filter([
            {% for level in levels %}
            {{ (level ~ '=') | literal }} || nullif(taxonomy.{{ level | identifier }}::varchar, ''),
            {% endfor %}
        ], lambda member: member is not null) as ancestors
    from {{ taxonomy }} as taxonomy
    left join (select distinct item from {{ items }}) as items on {{ comparison | reverse | join(' = ') }}
    where taxonomy.{{ key | identifier }} is not null
),

categories as (
    select ancestors, unnest(ancestors) as category, generate_subscripts(ancestors, 1) as depth
    from _apriori_lineages
)

select item as member, unnest(ancestors) as ancestor, true as is_item
from _apriori_lineages
union
select category as member, unnest(list_slice(ancestors, depth + 1, len(ancestors))) as ancestor, false as is_item
from categories
