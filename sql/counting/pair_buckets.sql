-- Count pairs by joining each basket to itself, into a matrix of buckets: one matrix row per prefix item (the rarer
-- item of the pair), and `width` columns for its extensions (the more frequent item).
-- Input:  baskets (ranks); items (rank, frequency_rank); rank_count; width; is_hashed; min_count; optional weight;
--         support_column, `support` or `weight`;
--         prefix_indexes, the range of matrix rows to count: ranks, or values of recount_prefixes.prefix_index if given.
-- Output: one row per bucket whose support_column is at least min_count. bucket = matrix row * width + column.
--         With `weight`, which is SQL for a basket's weight, it also has the sum of that.
-- Without is_hashed, each prefix item has fewer than `width` extensions, so rank % width is a distinct column for each extension.
-- With is_hashed, the most frequent items have one column each in the first half, and the others share the second
-- half. With width 4, frequency ranks 0 and 1 have columns 0 and 1; 2, 4, 6... share column 2; 3, 5, 7... column 3.
-- Each item is then encoded as rank * width + column, which sorts like the rank and contains both numbers.
{% set bucket_count = prefix_indexes | length * width %}
{% set unsigned_type = 'ubigint' if bucket_count >= 2 ** 31 or (is_hashed and rank_count * width >= 2 ** 31) else 'uinteger' %}
{% set weight_column = ', ' ~ weight ~ ' as weight' if weight else '' %}
{# An item that is rarer than every prefix item is in none of these pairs. #}
{% set ranks = 'list_filter(ranks, lambda rank: rank >= %d)' % prefix_indexes.start if prefix_indexes.start and not recount_prefixes else 'ranks' %}
{% set half_width = width // 2 %}
{% set prefix_index = 'recount_prefixes.prefix_index' if recount_prefixes else 'prefix_item' %}
with {% if is_hashed %}
lookup as (
    select list((
        ids.rank * {{ width }} + case
            when items.frequency_rank < {{ half_width }} then items.frequency_rank
            else {{ half_width }} + items.frequency_rank % {{ half_width }}
        end
    )::{{ unsigned_type }} order by ids.rank) as encoded_items
    from range({{ rank_count }}) as ids (rank)
    left join {{ items }} as items on ids.rank = items.rank
),

{% endif %}
baskets as (
    {% if is_hashed %}
    select list_transform({{ ranks }}, lambda rank: lookup.encoded_items[rank + 1]) as basket_items{{ weight_column }}
    from {{ force_parallel_scan(baskets, 'len(ranks)') }}
    left join lookup on true
    {% else %}
    select {{ ranks }}::{{ unsigned_type }}[] as basket_items{{ weight_column }}
    from {{ force_parallel_scan(baskets, 'len(ranks)') }}
    {% endif %}
),

occurrences as (
    select *, first_item{{ ' // ' ~ width if is_hashed }} as prefix_item
    from (select *, unnest(basket_items) as first_item from baskets)
),

-- The modulo operations in this CTE change no value: they give DuckDB an upper bound. With a bound on `bucket`, it
-- counts in an array (a perfect hash aggregate) instead of a hash table.
prefixes as (
    select
        first_item,
        basket_items,
        {% if weight %}
        weight,
        {% endif %}
        ({{ prefix_index }}{{ ' - ' ~ prefix_indexes.start if prefix_indexes.start }})::{{ unsigned_type }}
        % {{ prefix_indexes | length }} * {{ width }} as first_bucket
    from occurrences
    {% if recount_prefixes %}
    inner join {{ force_build_side(recount_prefixes) }} as recount_prefixes
        on occurrences.prefix_item = recount_prefixes.rank::{{ unsigned_type }} % {{ rank_count }}
    {% endif %}
    {% if prefix_indexes | length < (recount_prefixes.row_count if recount_prefixes else rank_count) %}
    where {{ prefix_index }} between {{ prefix_indexes.start }} and {{ prefix_indexes.stop - 1 }}
    {% endif %}
)

select first_bucket + second_item % {{ width }} as bucket, count(*) as support{{ ', sum(weight)::bigint as weight' if weight }}
from (select * exclude (basket_items), unnest(basket_items) as second_item from prefixes) as pairs
where second_item > first_item
group by all
having {{ 'count(*)' if support_column == 'support' else 'sum(pairs.weight)' }} >= {{ min_count }}
