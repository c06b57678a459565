-- Input:  nodes (path), found with only the first code of each row of equivalents (codes); items (code).
-- Output: the input rows, plus `choices`, the interchangeable codes for each item of the path, and variant_count, the
--         number of ways to choose one of each.
with lookup as (
    select list(coalesce(equivalents.codes, [items.code]) order by items.code) as choices
    from {{ items }} as items
    left join {{ equivalents }} as equivalents on items.code = equivalents.codes[1]
)

select *, list_product(list_transform(choices, lambda codes: len(codes))) as variant_count
from (
    select nodes.*, list_select(lookup.choices, nodes.path) as choices
    from {{ nodes }} as nodes
    left join lookup on true
)
