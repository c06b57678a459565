-- Input:  items (item_id, support, in_antecedent, in_consequent), of one group; min_count; max_items.
-- Output: one row per item. is_extendable is true for the max_items allowed, frequent items of highest support.
select
    *,
    in_antecedent or in_consequent as is_allowed,
    is_allowed and support >= {{ min_count }}
    and row_number() over (order by is_allowed desc, support desc, item_id asc) <= {{ max_items }} as is_extendable
from {{ items }}
