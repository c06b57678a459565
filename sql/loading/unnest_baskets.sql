-- Input:  baskets (key_N, passthrough_N, items).
-- Output: one row per item of a basket, with its 1-based item_position. An empty basket gives one row with a NULL item.
select
    * exclude (items, invalid_position, invalid_cell),
    unnest(case when len(items) > 0 then items else [null] end) as item,
    unnest(generate_series(1, greatest(len(items), 1))) as item_position
from {{ baskets }}
