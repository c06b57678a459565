-- Input:  staged_rows (see staged_rows.sql).
-- Output: one row per listed cell: (column_index, cell), where column_index is an index into verified_columns.
select generate_subscripts(_apriori_unverified_cells, 1) - 1 as column_index, unnest(_apriori_unverified_cells) as cell
from {{ staged_rows }}
where _apriori_unverified_cells is not null
