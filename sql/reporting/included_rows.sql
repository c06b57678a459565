-- Input:  included_rows (group_index, row_id, items): the rules, pairs or bundles that fit the report's size limits;
--         columns, the names of further columns to return.
-- Output: one row per input row, in a deterministic order. `codes` has the source's item values (not labels) as text.
select
    group_index,
    list_transform(items, lambda item: item::varchar) as codes,
    {{ columns | join(', ') }}
from {{ included_rows }}
order by group_index, items, row_id
