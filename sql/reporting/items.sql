-- Input:  stored_table (NAME_items); groups (reporting/groups); ancestors (NAME_ancestors, or none);
--         by, the group columns; max_items.
-- Output: one row per frequent item of each group.
--   is_listed: true for max_items rows, taken round-robin: each group's most frequent item, then each group's second...
with ranked_items as (
    select
        report_groups._apriori_group as group_index,
        items.item,
        items.support_count,
        {% if ancestors %}
        items.item in (select ancestors.ancestor from {{ ancestors }} as ancestors) as is_category,
        {% else %}
        false as is_category,
        {% endif %}
        row_number() over (
            partition by report_groups._apriori_group order by items.support_count desc, items.item asc
        ) as frequency_rank
    from {{ stored_table }} as items
    inner join {{ groups }} as report_groups on {{ is_same_group('items', 'report_groups', by) }}
)

select *, row_number() over (order by frequency_rank, group_index) <= {{ max_items }} as is_listed
from ranked_items
