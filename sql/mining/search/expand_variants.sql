-- Input:  nodes, from `node_variants.sql`.
-- Output: one row per variant of a node, with the columns of `nodes.sql`.
-- The variant's index is a mixed-radix number with a digit for each choice. The choices [[a, b], [c, d]] have the
-- strides [1, 2], so the indexes 0 to 3 give ac, bc, ad and bd.
with strided as (
    select
        *,
        list_transform(
            choices, lambda _, position: coalesce(list_product(list_transform(choices[:position - 1], lambda codes: len(codes))), 1)::bigint
        ) as strides
    from {{ nodes }}
)

select
    grp,
    support,
    list_transform(choices, lambda codes, position: codes[variant_index // strides[position] % len(codes) + 1]) as path,
    perfect_codes
from (select *, unnest(range(variant_count::bigint)) as variant_index from strided)
