-- Build the projected database of each masked prefix item.
-- Input:  baskets, from `counting/merged_baskets.sql` if is_dense and else from `counting/encoded_baskets.sql`;
--         extensions (prefix_item, last_rank, is_masked, mask_0, ...); mask_indexes; rank_count; min_extension_count;
--         weight_unit, set if the baskets have a multiplicity.
-- Output: one row per prefix item and distinct mask with at least min_extension_count bits, with its multiplicity.
-- Transaction reduction: keep the baskets that contain the prefix item, and in them only its extensions. If a has the
-- extensions b and c, then {a, b, c, x} and {a, b, c, y} merge into {b, c} with multiplicity 2.
with prefixes as (
    select
        prefix_item,
        last_rank,
        {% for index in mask_indexes %}
        {{ get_mask_bit('(last_rank - prefix_item)', index) }} as prefix_mask_{{ index }},
        bit_or(mask_{{ index }}) as extension_mask_{{ index }},
        {% endfor %}
    from {{ extensions }}
    where is_masked
    group by prefix_item, last_rank
),

projected as (
    select
        prefixes.prefix_item,
        {% for index in mask_indexes %}
        baskets.mask_{{ index }} & prefixes.extension_mask_{{ index }} as mask_{{ index }},
        {% endfor %}
        {% if is_dense or weight_unit %}
        baskets.multiplicity
        {% endif %}
    {% if is_dense %}
    from {{ force_parallel_scan(baskets, 'multiplicity') }} as baskets
    inner join prefixes on baskets.prefix_item = -1 - prefixes.last_rank
    where {{ has_common_bit('baskets.mask_', 'prefixes.prefix_mask_', mask_indexes) }}
    {% else %}
    from (
        select * exclude (ranks), unnest(ranks) as prefix_item
        from {{ force_parallel_scan(baskets, 'len(ranks)') }}
        where bit_count(mask_0) >= {{ min_extension_count }}
    ) as baskets
    -- The modulo changes no value. It bounds the key, so that DuckDB joins through an array (a perfect hash join).
    inner join {{ force_build_side('prefixes') }} as prefixes on baskets.prefix_item = prefixes.prefix_item % {{ rank_count }}
    {% endif %}
)

-- sign(count(*)) is always 1. It stops DuckDB from pushing this filter into the join, which would rule out the array.
select
    prefix_item,
    mask_{{ mask_indexes | join(', mask_') }},
    {{ 'sum(multiplicity)::bigint' if is_dense or weight_unit else 'count(*)' }} as multiplicity
from projected
group by all
having sign(count(*)) * (bit_count(mask_{{ mask_indexes | join(')::smallint + bit_count(mask_') }})) >= {{ min_extension_count }}
