-- Input:  source, whose column `item` is one item; columns, a SQL expression for each working column; where, an optional
--         condition.
-- Output: one row per source row that meets `where`, with the working columns and `item`.
select
    {% for name, column in columns.items() %}
    {{ column }} as {{ name }},
    {% endfor %}
    {{ item }} as item
from {{ source }}
{% if where %}
where {{ where }}
{% endif %}
