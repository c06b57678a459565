-- Input:  item_counts, from `item_counts.sql`; rows, a TransactionRows; ancestors, or none.
-- Output: one row of totals. `digest` is a hash of the item counts, their attributes and the ancestors.
select
    coalesce(sum(row_count), 0) as row_count,
    coalesce(sum(row_count - rows_with_id), 0) as rows_without_id,
    coalesce(sum(checksum), 0) as checksum,
    count(item) < count(*) as has_null_items,
    {{ 'min(item::varchar) filter (where is_infinite)' if rows.has_utility else 'null' }} as infinite_item,
    [{% for column in rows.flag_columns %}sum({{ column }}), {% endfor %}]::bigint[] as flag_counts,
    sum(hash(checksum, row_count, {{ list_columns(rows.item_attributes) }}rows_with_id))
    {% if rows.has_utility or rows.mapping.transaction_attributes %}
    + sum(hash(attribute_checksum, item))
    {% endif %}
    {% if ancestors %}
    + (select coalesce(sum(hash(member, ancestor, is_item)), 0) from {{ ancestors }})
    {% endif %}
    as digest
from {{ item_counts }}
