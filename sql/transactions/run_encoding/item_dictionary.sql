-- Input:  basket_items, from `basket_items.sql`; run_groups and run_items, from `groups.sql` and `items.sql` in this
--         directory; group_comparisons and item_comparison, pairs of comparable (run, source) expressions; has_ancestors.
-- Output: the rows of basket_items, plus the run's `grp` and `item_id`, which are NULL if the run lacks that group or item.
--         Ancestors that the run lacks are omitted.
with items_with_group as (
    select basket_items.*, grps.grp
    from {{ basket_items }} as basket_items
    left join {{ run_groups }} as grps
        on true
        {% for run_value, source_value in group_comparisons %}
        and {{ run_value }} is not distinct from {{ source_value }}
        and (grps.group_{{ loop.index0 }} is null) = (basket_items.group_{{ loop.index0 }} is null)
        {% endfor %}
)

select src.*, run_items.item_id
from items_with_group as src
left join {{ run_items }} as run_items on src.grp = run_items.grp and {{ item_comparison | reverse | join(' = ') }}
where src.is_source_item
{% if has_ancestors %}
union all
select src.*, run_items.item_id
from items_with_group as src
inner join {{ run_items }} as run_items on src.grp = run_items.grp and src.item = run_items.item
where not src.is_source_item
{% endif %}
