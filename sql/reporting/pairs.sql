-- Input:  stored_table (NAME_pairs); groups (reporting/groups); by, the group columns; is_link;
--         optional_columns, the names of the columns from --customer and --value.
-- Output: one row per link if is_link is true, and otherwise one row per frequent pair that is not a link.
select
    report_groups._apriori_group as group_index,
    pairs.rowid as row_id,
    [pairs.item_a, pairs.item_b] as items,
    pairs.support_count,
    pairs.strength,
    pairs.adjusted_lift,
    {% for column in optional_columns %}
    pairs.{{ column }}::double as {{ column }},
    {% endfor %}
    pairs.expected_count
from {{ stored_table }} as pairs
inner join {{ groups }} as report_groups on {{ is_same_group('pairs', 'report_groups', by) }}
where pairs.is_link = {{ is_link | literal }}
