-- Input:  frame, a registered data frame; casts, the SQL type of each column that was passed as text, by column name.
-- Output: one row per row of the frame, with those columns cast.
select * replace (
    {% for name, sql_type in casts.items() %}
    {{ name | identifier }}::{{ sql_type }} as {{ name | identifier }}{{ "," if not loop.last else "" }}
    {% endfor %}
)
from {{ frame }}
