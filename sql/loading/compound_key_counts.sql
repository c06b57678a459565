-- Input:  tables (transaction_id), which all have `column` (a Column object).
-- Output: one row: the number of transactions without `column` in their key, and with it.
select count(distinct transaction_id) as id_count, count(distinct row(transaction_id, key_part)) as compound_id_count
from (
    {% for table in tables %}
    select transaction_id::varchar as transaction_id, try_cast({{ column.quoted_name }} as {{ column.type }}) as key_part from {{ table }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
)
where transaction_id is not null
