-- Input:  source; columns, those that give items; bins, the (cut points, labels) by index into columns; attributes, a SQL
--         expression for each transaction attribute; where, an optional condition.
-- Output: one row per source row that meets `where`, with the attributes, and the text of each column as cell_N.
select
    {% for name, expression in attributes.items() %}
    {{ expression }} as {{ name }},
    {% endfor %}
    {% for column in columns %}
    {% set cell = column | identifier ~ '::varchar' %}
    {{ label_bin(cell, *bins[loop.index0]) if loop.index0 in bins else cell }} as cell_{{ loop.index0 }},
    {% endfor %}
from {{ source }}
{% if where %}
where {{ where }}
{% endif %}
