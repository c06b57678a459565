-- Input:  source_groups, the groups of the source; group_table, NAME_groups; group_condition, on group_table;
--         comparisons, a pair of comparable expressions for each --by column.
-- Output: one row per source group that equals a stored group that meets group_condition.
select source_groups.*
from {{ source_groups }} as source_groups
inner join (select * from {{ group_table }} where {{ group_condition }}) as stored_groups
    on
        {% for source_value, stored_value in comparisons %}
        {{ 'and ' if not loop.first }}{{ source_value }} is not distinct from {{ stored_value }}
        {% endfor %}
