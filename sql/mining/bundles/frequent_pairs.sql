-- Input:  nodes (grp, support, path, perfect_codes); is_disabled, which makes the result empty.
-- Output: one row per frequent pair, with code_a < code_b.
-- A pair is a path of two items, or a path of one item with one of its perfect extensions.
select grp, support, least(path[1], second_code) as code_a, greatest(path[1], second_code) as code_b
from (
    select grp, support, path, unnest(case when len(path) = 1 then perfect_codes else [path[2]] end) as second_code
    from {{ nodes }}
    where {{ 'false' if is_disabled else 'len(path) <= 2' }}
)
