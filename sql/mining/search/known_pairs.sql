-- Input:  pairs (prefix_id, partner_id, support), by their ranks in items (support); min_count.
-- Output: one row per pair that reaches min_count, as from `counting/pair_supports.sql`. Its ranks are those among the
--         items that reach min_count: the others are the rarest, so the ranks decrease by their number.
with rare_items as (
    select count(*)::integer as item_count from {{ items }} where support < {{ min_count }}
)

select
    pairs.prefix_id - rare_items.item_count as prefix_id,
    pairs.partner_id - rare_items.item_count as partner_id,
    pairs.support,
    {{ get_word_index('pairs.support') }} + 1 as chunk_count
from {{ pairs }} as pairs
cross join rare_items
where pairs.support >= {{ min_count }}
