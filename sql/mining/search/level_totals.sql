-- Input:  tree, whose nodes from first_node_id on are new; tuning; optional prefix_items, a shard's range of level 1.
-- Output: one row per level and pair of perfect extension counts among the new nodes, with the fields of _LevelTotals.
-- Each candidate joins two nodes, so the sum of join_degree is twice the number of candidates.
-- A shard counts only the nodes in prefix_items, and the candidates in which they are the earlier node. So there,
-- join_degree is twice the number of later nodes in the class: 4, 2 and 0 for the items a, b and c.
with nodes as (
    select
        *,
        {% if prefix_items is not none %}
        count(*) over (partition by prefix_id order by node_id desc) * 2 - 2 as join_degree
        {% else %}
        join_partner_count as join_degree
        {% endif %}
    from {{ tree }}
    where node_id >= {{ first_node_id }}
)

select
    level,
    inherited_perfect_count,
    perfect_extension_count,
    count_if(is_first_in_class) as prefix_count,
    count_if(not is_perfect) as node_count,
    sum(join_degree) // 2 as candidate_count,
    {{ estimate_batch_count(tuning) }} as batch_count,
    max(node_id) as last_node_id,
    any_value(is_paused) as is_paused,
    any_value(counted_at) as counted_at
from nodes
{% if prefix_items is not none %}
where node_id between {{ prefix_items.start }} and {{ prefix_items.stop - 1 }}
{% endif %}
group by level, inherited_perfect_count, perfect_extension_count
order by level
