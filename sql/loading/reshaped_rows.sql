-- Input:  long_rows; passthrough_columns; key_expressions, which map each key alias to its value, or NULL if blank.
-- Output: one row per input row: the passthrough columns under their stored names, transaction_id and item.
-- A compound key is a struct, or NULL if any part is blank.
select
    {% for column in passthrough_columns %}
    {{ column.alias }} as {{ column.quoted_name }},
    {% endfor %}
    {% if key_expressions | length > 1 %}
    case when {{ key_expressions.values() | join(' is not null and ') }} is not null then struct_pack({{ key_expressions | join(', ') }}) end as transaction_id,
    {% else %}
    {{ key_expressions.key_0 }} as transaction_id,
    {% endif %}
    item
from {{ long_rows }}
