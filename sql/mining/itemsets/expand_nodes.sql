-- Input:  nodes (grp, support, path, perfect_codes); optional max_size, which skips nodes that have more items.
-- Output: one row per frequent itemset: a node's path with a subset of its perfect extensions.
-- The path {a} with the perfect extensions {b, c} gives {a}, {a, b}, {a, c} and {a, b, c}, all with the same support.
-- Each node is sorted only once, and its itemsets are filtered from that list. The code of the n-th perfect extension
-- is tagged with bit 30 + n, so the masks 2^31, 2 * 2^31 and 3 * 2^31 omit b, c and both.
with full_itemsets as {{ choose_materialization(nodes) }} (
    select grp, support, perfect_codes, {{ sort_codes('all_codes') }} as all_codes
    from (select *, list_concat(path, perfect_codes) as all_codes from {{ force_parallel_scan(nodes, 'support') }})
    {% if max_size %}
    where len(all_codes) <= {{ max_size }}
    {% endif %}
),

tagged as (
    select
        grp,
        support,
        list_transform(
            all_codes, lambda code: code + coalesce(1::bigint << (30 + list_position(perfect_codes, code)), 0)
        ) as tagged_codes,
        range(2147483648, 1::bigint << (31 + len(perfect_codes)), 2147483648) as omission_masks
    from full_itemsets
    where len(perfect_codes) > 0
)

select grp, support, all_codes as codes from full_itemsets
union all
select
    grp,
    support,
    list_transform(
        list_filter(tagged_codes, lambda tagged_code: tagged_code & omission_mask = 0),
        lambda tagged_code: (tagged_code & 2147483647)::integer
    ) as codes
from (select * exclude (omission_masks), unnest(omission_masks) as omission_mask from tagged)
