-- Build the projected database of each unmasked prefix item.
-- Input:  baskets (tid, ranks), one slice; extensions (prefix_item, is_masked); rank_count; weight_unit.
-- Output: one row per prefix item and basket that contains it, with the basket's bit_index in that prefix's bitmaps.
--         An item in the baskets 3, 40 and 41 gives them the bit indexes 0, 1 and 2, in any order.
-- The modulo changes no value. It bounds the key, so that DuckDB joins through an array (a perfect hash join).
-- With weight_unit, a basket has one bit for each power of two in its multiplicity, and each log2_weight has its own bit
-- indexes: a multiplicity of 5 gives one bit of weight 1 and one of weight 4.
with baskets as (
    select
        tid,
        {% if weight_unit %}
        unnest(list_filter(range(63), lambda exponent: (multiplicity >> exponent) % 2 = 1))::tinyint as log2_weight,
        {% endif %}
        ranks
    from {{ force_parallel_scan(baskets, 'tid') }}
),

tidsets as (
    select occurrences.* exclude (tid), list(occurrences.tid) as tids
    from (select * exclude (ranks), unnest(ranks) as prefix_item from baskets) as occurrences
    inner join {{ force_build_side('(select distinct prefix_item from ' ~ extensions ~ ' where not is_masked)') }} as prefixes
        on occurrences.prefix_item = prefixes.prefix_item % {{ rank_count }}
    group by all
)

select * exclude (tids) replace (prefix_item::integer as prefix_item), unnest(tids) as tid, unnest(range(len(tids)))::integer as bit_index
from tidsets
