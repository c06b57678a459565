-- Input:  rows (transaction_id), in file order; id_type; columns (Column objects); target, the table to append to, or
--         none; stored_columns, those of columns that target has.
-- Output: one row: for each of columns, the number of ids that come again with another value of it.
-- Only the first row of each run of an id counts, because a timestamp can advance within a transaction. For example,
-- the (id, day) rows (1, Mon), (1, Tue), (2, Tue) have no such id, and (1, Mon), (2, Mon), (1, Tue) have one.
with runs as (
    select transaction_id, {% for column in columns %}{{ column.quoted_name }}, {% endfor +%}
    from {{ rows }}
    qualify transaction_id is distinct from lag(transaction_id) over ()
    {% if target %}
    union all by name
    select try_cast(transaction_id as {{ id_type }}) as transaction_id, {% for column in stored_columns %}try_cast({{ column.quoted_name }} as {{ column.type }}) as {{ column.quoted_name }}, {% endfor +%}
    from {{ target }}
    where try_cast(transaction_id as {{ id_type }}) in (select transaction_id from {{ rows }})
    {% endif %}
),

ids as (
    select
        {% for column in columns %}
        {% set value_hash = 'case when ' ~ column.quoted_name ~ ' is not null then hash(' ~ get_scope_value(column) ~ ') end' %}
        min({{ value_hash }}) != max({{ value_hash }}) as differs_{{ loop.index0 }},
        {% endfor %}
    from runs
    where transaction_id is not null
    group by transaction_id
)

select {% for column in columns %}count(*) filter (where differs_{{ loop.index0 }}), {% endfor +%}
from ids
