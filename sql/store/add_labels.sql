-- Input:  rows, in which each of item_columns is a list of items; labels (item, label).
-- Output: one row per input row, plus a COLUMN_labels list for each of item_columns.
-- Each distinct list is labelled once, however many rows contain it.
with input_rows as materialized (
    select * from {{ rows }}
),

item_lists as (
    select distinct unnest([{{ item_columns | join(', ') }}]) as item_list from input_rows
),

label_lists as materialized (
    select members.item_list, list(item_labels.label order by item_labels.item) as labels
    from (select item_list, unnest(item_list) as item from item_lists) as members
    inner join {{ labels }} as item_labels on members.item = item_labels.item
    group by members.item_list
)

select
    input_rows.*,
    {% for column in item_columns %}
    {{ column }}_lookup.labels as {{ column }}_labels,
    {% endfor %}
from input_rows
{% for column in item_columns %}
left join label_lists as {{ column }}_lookup on input_rows.{{ column }} = {{ column }}_lookup.item_list
{% endfor %}
