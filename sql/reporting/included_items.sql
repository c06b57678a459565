-- Input:  items (reporting/items or reporting/related_items); labels (item, label); selections, a list of RowSelection;
--         row_count_tables, one table (group_index, item, row_count) per row type.
-- Output: one row per item of each group that is listed or occurs in an included row, by descending support.
--   row_counts: the item's row_count in each of row_count_tables, which also counts the rows that are not included.
with included_items as (
    select group_index, item from {{ items }} where is_listed
    {% for selection in selections %}
    union
    select group_index, unnest(items) as item from {{ selection.included_rows }}
    {% endfor %}
)

select
    items.group_index,
    items.item::varchar as code,
    labels.label,
    items.is_category,
    items.support_count,
    [
        {% for table in row_count_tables %}
        coalesce(counts_{{ loop.index }}.row_count, 0){{ ',' if not loop.last }}
        {% endfor %}
    ] as row_counts
from {{ items }} as items
inner join included_items on items.group_index = included_items.group_index and items.item = included_items.item
inner join {{ labels }} as labels on items.item = labels.item
{% for table in row_count_tables %}
left join {{ table }} as counts_{{ loop.index }}
    on items.group_index = counts_{{ loop.index }}.group_index and items.item = counts_{{ loop.index }}.item
{% endfor %}
order by items.group_index asc, items.support_count desc, items.item asc
