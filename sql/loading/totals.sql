-- Input:  rows (transaction_id, item); quantity_column, or none; merges_case.
-- Output: one row of counts.
select
    count(*) as row_count,
    count(distinct transaction_id) as transaction_count,
    count(distinct {{ normalize_spelling('item') if merges_case else 'item' }}) as item_count,
    count(*) - count(transaction_id) as null_id_count,
    count(*) - count(item) as null_item_count,
    {{ 'count(*) filter (where ' ~ quantity_column | identifier ~ ' < 0)' if quantity_column else '0' }} as negative_count
from {{ rows }}
