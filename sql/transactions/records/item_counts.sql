-- Input:  rows, a TransactionRows whose table is from `cells.sql`; prefixes, one for each cell.
-- Output: one row per item, as from `transactions/item_counts.sql`. The checksum only makes DuckDB evaluate the attributes.
-- Each grouping set counts one column, and the other cells are NULL in its rows.
select
    coalesce({% for prefix in prefixes %}{{ prefix | literal }} || cell_{{ loop.index0 }}, {% endfor %}null) as item,
    count(*) as row_count,
    count(*) as rows_with_id,
    0 as checksum,
    count(target) as attribute_checksum
from {{ rows.table }}
group by grouping sets ({% for _ in prefixes %}(cell_{{ loop.index0 }}){{ ', ' if not loop.last }}{% endfor %})
