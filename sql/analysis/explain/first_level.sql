-- Input:  items, from `selected_items.sql`; min_count.
-- Output: one row per item, as a candidate of level 1 with its verdict. `codes` are item ids, which sort as the items
--         do.
select
    [item_id] as codes,
    [item_text] as item_texts,
    [label] as labels,
    null::varchar[] as missing_subset,
    support,
    case
        when not is_allowed then 'excluded'
        when support >= {{ min_count }} then 'frequent'
        else 'infrequent'
    end as verdict,
    is_extendable
from {{ items }}
