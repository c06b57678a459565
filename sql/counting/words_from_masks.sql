-- Input:  projected_masks (prefix_item, multiplicity, mask_0, ...); extensions (node_id, prefix_item, mask_0, ...);
--         mask_indexes; digit_bits; chunk_width.
-- Output: one row per node and nonzero word of its bitmap.
-- A mask's multiplicity is written in base 2^digit_bits, and a digit d gives it d bits of that digit's weight. In base
-- 4, a multiplicity of 6 gives one bit of weight 4 and two bits of weight 1, instead of six bits.
-- All bits of a chunk have the same weight, so each weight has a separate sequence of words. word_key and chunk_id
-- each combine both numbers in one integer: index in the sequence * 64 + log2_weight.
with digits as (
    select *, unnest(range(0, floor(log2(multiplicity))::integer + 1, {{ digit_bits }})) as log2_weight
    from {{ projected_masks }}
    where multiplicity > 1
),

weighted_bits as (
    select *, unnest(range((multiplicity >> log2_weight) % {{ 2 ** digit_bits }})) as repetition
    from digits
    union all
    select *, 0 as log2_weight, 0 as repetition from {{ projected_masks }} where multiplicity = 1
),

-- The high bits of the last mask column are the rarest items. Sorting on it makes each item's baskets adjacent, so more
-- of its chunks are empty and need no row.
baskets as materialized (
    select
        prefix_item,
        mask_{{ mask_indexes | join(', mask_') }},
        ({{ get_word_index('bit_index') }}) * 64 + log2_weight as word_key,
        {{ get_bit_mask('bit_index') }} as basket_bit
    from (
        select
            *,
            row_number() over (partition by prefix_item, log2_weight order by mask_{{ mask_indexes[-1] }} desc) - 1 as bit_index
        from weighted_bits
    )
),

words as (
    select extensions.prefix_item, extensions.node_id, baskets.word_key, bit_or(baskets.basket_bit) as bits
    from baskets
    inner join {{ extensions }} as extensions on baskets.prefix_item = extensions.prefix_item
    where {{ has_common_bit('baskets.mask_', 'extensions.mask_', mask_indexes) }}
    group by all
)

select
    prefix_item as prefix_id,
    node_id,
    (word_key // 64 // {{ chunk_width }}) * 64 + word_key % 64 as chunk_id,
    1::bigint << (word_key % 64) as weight,
    (word_key // 64) % {{ chunk_width }} as index_in_chunk,
    bits
from words
