-- Input:  extensions (prefix_item, is_masked); items (rank, support).
-- Output: one row, with the number of masked extensions, and the total number of baskets in the projected databases
--         of the unmasked prefix items.
select
    (select count(*) from {{ extensions }} where is_masked) as masked_extension_count,
    coalesce(sum(support), 0) as unmasked_basket_count
from {{ items }}
where rank in (select prefix_item from {{ extensions }} where not is_masked)
