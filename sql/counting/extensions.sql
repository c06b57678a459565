-- Input:  pairs (node_id, prefix_item, rank), which need bitmaps; items (rank, frequency_rank); mask_indexes;
--         masked_item_count; max_group_items.
-- Output: one row per pair, plus
--   mask_0, mask_1, ...: a mask with only the bit of the extension, which is the item `rank`.
--   is_masked: every extension of this prefix item has a mask bit, so its bitmaps can be built from masks alone.
select
    pairs.*,
    items.rank + items.frequency_rank as last_rank,
    {% for index in mask_indexes %}
    {{ get_mask_bit('items.frequency_rank', index) }} as mask_{{ index }},
    {% endfor %}
    {% if 0 < masked_item_count < max_group_items %}
    max(items.frequency_rank) over (partition by pairs.prefix_item) < {{ masked_item_count }} as is_masked
    {% else %}
    {{ masked_item_count }} > 0 as is_masked
    {% endif %}
from {{ pairs }} as pairs
inner join {{ items }} as items on pairs.rank = items.rank
