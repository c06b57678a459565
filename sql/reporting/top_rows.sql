-- Input:  all_rows (group_index, row_id, items): rules, pairs or bundles; measures, a list of its columns; top_k;
--         per_item.
-- Output: one row per group, or per item of each group if per_item is true.
--   row_count: the number of its rows in all_rows.
--   rankings: for each measure, a list of the top_k row ids with the highest values, in descending order.
select
    group_index,
    {% if per_item %}
    item,
    {% endif %}
    count(*) as row_count,
    [
        {% for measure in measures %}
        max_by(row_id, {{ measure }}, {{ top_k }}){{ ',' if not loop.last }}
        {% endfor %}
    ] as rankings
{% if per_item %}
from (select *, unnest(items) as item from {{ all_rows }})
group by group_index, item
{% else %}
from {{ all_rows }}
group by group_index
{% endif %}
