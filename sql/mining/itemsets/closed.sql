-- Input:  nodes (grp, support, path, perfect_codes); max_size; hash_seed; compare_supports.
-- Output: one row per closed itemset or, if compare_supports is false, per maximal itemset.
-- Only a node's full itemset (its path plus all its perfect extensions) can be closed or maximal. It is subsumed
-- exactly when another node's full itemset adds one item to it, and that item is on the other node's path.
with full_itemsets as materialized (
    select
        rowid as node,
        grp,
        support,
        path,
        list_concat(path, perfect_codes) as codes,
        {{ hash_itemset('codes', hash_seed) }} as itemset_key
    from {{ nodes }}
),

matches as materialized (
    select full_itemsets.node, supersets.node as superset
    from (select node, support, itemset_key, unnest(path) as extra_item from full_itemsets) as supersets
    inner join full_itemsets
        on
            xor(supersets.itemset_key, {{ hash_item('supersets.extra_item', hash_seed) }}) = full_itemsets.itemset_key
            {% if compare_supports %}
            and supersets.support = full_itemsets.support
            {% endif %}
),

-- Keys can collide, so compare the items of one match per node, and of the others only if that was a collision.
{% for name, checked in [
    ('first_checks', '(select node, min(superset) as superset from matches group by node)'),
    ('other_checks', '(select * from matches where node in (select node from first_checks where not is_subsumed))')
] %}
{{ name }} as materialized (
    select
        checked.node,
        len(supersets.codes) > len(full_itemsets.codes)
        and list_has_all(supersets.codes, full_itemsets.codes) as is_subsumed
    from {{ checked }} as checked
    inner join full_itemsets on checked.node = full_itemsets.node
    inner join full_itemsets as supersets on checked.superset = supersets.node
),

{% endfor %}
subsumed as (
    select node from first_checks where is_subsumed
    union all
    select node from other_checks where is_subsumed
)

select grp, support, {{ sort_codes('codes') }} as codes, len(codes) - len(path) as perfect_count
from full_itemsets
anti join subsumed on full_itemsets.node = subsumed.node
where len(codes) <= {{ max_size }}
