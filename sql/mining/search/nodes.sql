-- Input:  tree; required_prefixes (grp, codes, support); optional prefix_items, a shard's range of ranks.
-- Output: one row per node that is not a perfect extension, with `path`, the codes of its itemset, and `perfect_codes`, the
--         codes of its perfect extensions. A nonempty required prefix is also a node, except in a shard.
-- The path plus any subset of `perfect_codes` is a frequent itemset with the same support: the path [a] with the perfect
-- extensions [b, c] represents {a}, {a, b}, {a, c} and {a, b, c}.
with recursive perfect_extensions as (
    select prefix_id as node_id, list(code) as perfect_codes
    from {{ tree }}
    where is_perfect
    group by prefix_id
),

edges as materialized (
    select tree.node_id, tree.prefix_id, tree.support, tree.code, perfect_extensions.perfect_codes
    from {{ tree }} as tree
    left join perfect_extensions on tree.node_id = perfect_extensions.node_id
    where not tree.is_perfect
    {% if prefix_items is not none %}
    and (tree.prefix_id >= 0 or tree.rank between {{ prefix_items.start }} and {{ prefix_items.stop - 1 }})
    {% endif %}
),

paths as (
    select -1 - grp as node_id, grp, support, codes as path, []::integer[] as perfect_codes
    from {{ required_prefixes }}
    union all
    select
        edges.node_id,
        paths.grp,
        edges.support,
        list_append(paths.path, edges.code) as path,
        list_concat(paths.perfect_codes, edges.perfect_codes) as perfect_codes
    from paths
    inner join edges on paths.node_id = edges.prefix_id
)

select grp, support, path, perfect_codes
from paths
where {{ 'len(path) > 0' if prefix_items is none else 'node_id >= 0' }}
