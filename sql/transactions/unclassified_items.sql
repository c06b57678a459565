-- Input:  item_dictionary (item, is_source_item); ancestors (member, is_item).
-- Output: one row, with the numbers of the source's items that are missing from the taxonomy and that are in it.
with source_items as (
    select distinct item, item in (select member from {{ ancestors }} where is_item) as is_classified
    from {{ item_dictionary }}
    where is_source_item and item is not null
)

select
    count(*) filter (where not is_classified) as unclassified_count,
    count(*) filter (where is_classified) as classified_count
from source_items
