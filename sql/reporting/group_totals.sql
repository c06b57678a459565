-- Input:  groups (reporting/groups); items (reporting/items); by, the group columns.
-- Output: one row per group, ordered by group index, with its values as text and its totals.
with item_totals as (
    select
        group_index,
        count(*) filter (where not is_category) as item_count,
        count(*) filter (where is_category) as category_count
    from {{ items }}
    group by group_index
)

select
    [{% for column in by %}report_groups.{{ column }}::varchar{{ ', ' if not loop.last }}{% endfor %}] as group_values,
    report_groups.transactions,
    report_groups.min_count,
    report_groups.itemsets,
    coalesce(item_totals.item_count, 0) as item_count,
    coalesce(item_totals.category_count, 0) as category_count
from {{ groups }} as report_groups
left join item_totals on report_groups._apriori_group = item_totals.group_index
order by report_groups._apriori_group
