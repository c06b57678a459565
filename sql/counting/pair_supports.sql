-- Input:  pair_tables, each (prefix_id, partner_id, support); optional long_baskets (ranks), which they did not count;
--         support_column, `support` or `weight`.
-- Output: one row per candidate pair, with its total support and an estimate of the chunks in its bitmap.
-- Each item gets a bitmap over the long baskets, of which there are at most 63. If a is in 0b011 and b is in 0b110,
-- then the support of {a, b} increases by bit_count(0b010) = 1.
with {% if long_baskets %}
long_baskets as (
    select ranks, 1::bigint << (row_number() over () - 1) as basket_bit from {{ long_baskets }}
),

tidsets as (
    select rank, bit_or(basket_bit) as bitmap
    from (select unnest(ranks) as rank, basket_bit from long_baskets)
    group by rank
),

{% endif %}
pairs as (
    {{ build_union(pair_tables) }}
)

select
    pairs.prefix_id,
    pairs.partner_id,
    pairs.{{ support_column }}{{ ' + coalesce(bit_count(earlier.bitmap & later.bitmap), 0)' if long_baskets }} as support,
    {{ get_word_index('pairs.support') }} + 1 as chunk_count
from pairs
{% if long_baskets %}
left join tidsets as earlier on pairs.prefix_id = earlier.rank
left join tidsets as later on pairs.partner_id = later.rank
{% endif %}
