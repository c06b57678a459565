-- Input:  source, whose column `item` is a list; columns, a SQL expression for each working column; key_columns, those
--         that form the transaction id; where, an optional condition.
-- Output: one row per list element. A source row with an empty list or a NULL id gives one row with a NULL item, so that
--         it is counted once.
with _apriori_baskets as (
    select
        {% for name, column in columns.items() %}
        {{ column }} as {{ name }},
        {% endfor %}
        {{ item }} as items
    from {{ source }}
    {% if where %}
    where {{ where }}
    {% endif %}
)

select
    * exclude (items),
    unnest(case
        when len(items) > 0 and {{ key_columns | join(' is not null and ') }} is not null then list_slice(items, 1, -1)
        else [null]
    end) as item
from _apriori_baskets
