-- Input:  rows, a TransactionRows.
-- Output: one row per group, item, label and category. `row_count` counts its rows, `rows_with_id` those that have a
--         transaction id, and each flag column those in which that flag is true.
-- `checksum` is a sum of row hashes, so it does not depend on the order of the rows. `attribute_checksum` covers
-- the --value and the transaction attributes instead, and `is_infinite` is true if a --value is.
{% set attributes = rows.mapping.transaction_attributes + (['utility'] if rows.has_utility else []) %}
select
    {{ list_columns(rows.group_columns + rows.item_attributes) }}item,
    {% for column in rows.flag_columns %}
    count_if({{ column }}) as {{ column }},
    {% endfor %}
    {% if attributes %}
    sum((hash(hash({{ list_columns(attributes) }}key_0)) >> 33)::bigint) as attribute_checksum,
    {% endif %}
    {% if rows.has_utility %}
    bool_or(isinf(utility)) as is_infinite,
    {% endif %}
    count(*) as row_count,
    {% if rows.key_columns | length == 1 %}
    count(key_0) as rows_with_id,
    {% else %}
    count_if({{ rows.key_columns | join(' is not null and ') }} is not null) as rows_with_id,
    {% endif %}
    sum((hash(hash({{ list_columns(rows.key_columns + rows.group_columns) }}item)) >> 33)::bigint) as checksum
from {{ rows.table }}
group by all
