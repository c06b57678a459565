-- Decode the buckets of `counting/pair_buckets.sql` into pairs of ranks.
-- Input:  buckets (bucket, support); items, recount_prefixes, prefix_indexes, width, is_hashed, weight and
--         support_column, as given to that template; long_basket_count, the number of baskets that it did not count.
-- Output: one row per bucket that can still reach its group's min_count.
-- If is_shared_bucket, `support` is the sum of several pairs, and so only an upper bound for each of them (the hash
-- filter of Park, Chen and Yu). A prefix item has frequency_rank extensions: up to `width` of them share no bucket.
-- Without is_hashed, the extension is the first rank after the prefix item whose remainder is the column: with width 4,
-- prefix item 6 and column 1 give rank 9. With is_hashed, the column is the extension's frequency_rank.
with buckets as (
    select
        (bucket // {{ width }} + {{ prefix_indexes.start }})::integer as prefix_index,
        (bucket % {{ width }})::integer as column_index,
        * exclude (bucket)
    from {{ buckets }}
)

select
    prefixes.rank as prefix_id,
    {% if is_hashed %}
    prefixes.rank + prefixes.frequency_rank - buckets.column_index as partner_id,
    {% else %}
    prefixes.rank + (buckets.column_index + {{ width }} - prefixes.rank % {{ width }}) % {{ width }} as partner_id,
    {% endif %}
    buckets.support,
    {% if weight %}
    buckets.weight,
    {% endif %}
    prefixes.min_count,
    prefixes.frequency_rank > {{ width }} and buckets.column_index >= {{ width // 2 }} as is_shared_bucket
from buckets
inner join {{ recount_prefixes or items }} as prefixes
    on buckets.prefix_index = prefixes.{{ 'prefix_index' if recount_prefixes else 'rank' }}
where buckets.{{ support_column }} >= prefixes.min_count - {{ long_basket_count }}
