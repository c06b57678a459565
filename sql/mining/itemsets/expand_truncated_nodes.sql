-- Input:  nodes (grp, support, path, perfect_codes); max_size. Only nodes with more than max_size items are expanded.
-- Output: one row per frequent itemset of at most max_size items: a path with some of its perfect extensions.
-- Subsets are lists of indexes into `perfect_codes`, generated once for each (perfect_count, remaining_size).
-- For (3, 1) they are [], [1], [2] and [3].
with recursive nodes as not materialized (
    select
        *,
        len(perfect_codes) as perfect_count,
        {{ max_size }} - len(path) as remaining_size
    from {{ nodes }}
    where remaining_size >= 0 and perfect_count > remaining_size
),

subsets as (
    select distinct perfect_count, remaining_size, []::bigint[] as indexes, 0::bigint as last_index
    from nodes
    union all
    select
        subsets.perfect_count,
        subsets.remaining_size,
        list_append(subsets.indexes, later.next_index) as indexes,
        later.next_index
    from subsets, unnest(range(subsets.last_index + 1, subsets.perfect_count + 1)) as later (next_index)
    where len(subsets.indexes) < subsets.remaining_size and subsets.last_index < subsets.perfect_count
)

select
    nodes.grp,
    nodes.support,
    list_sort(list_concat(nodes.path, list_select(nodes.perfect_codes, subsets.indexes))) as codes
from nodes
inner join subsets on nodes.perfect_count = subsets.perfect_count and nodes.remaining_size = subsets.remaining_size
