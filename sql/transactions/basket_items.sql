-- Input:  item_values, from `item_values.sql`; ancestors (member, ancestor, is_item), or none; member_condition, the
--         join condition between the two.
-- Output: one row per group, source `value` and `item` that this value adds to a basket: the value itself (`is_source_item`) or
--         one of its ancestors. The value milk gives the items milk and aisle=dairy.
with item_values as (
    select * from {{ item_values }}
)

select *, spelling{{ '::varchar' if ancestors }} as item, true as is_source_item
from item_values
{% if ancestors %}
union
select item_values.*, ancestors.ancestor as item, false as is_source_item
from item_values
inner join {{ ancestors }} as ancestors on {{ member_condition }} and ancestors.is_item
{% endif %}
