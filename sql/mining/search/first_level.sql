-- Input:  items (grp, rank, code, min_count, support; category if has_categories).
-- Output: one row per item, as a node of level 1. This defines the columns of the search tree:
--   node_id: at level 1, the rank.
--   prefix_id: the node of the itemset without its last item. A group's required prefix has the id -1 - grp.
--   partner_id: the node that was joined to the prefix. {a, b, c} has the prefix {a, b} and the partner {a, c}.
--   rank, code, category: of the last item. An item without a category gets a unique negative one.
--   chunk_count: the approximate number of rows in the node's bitmap, from which batches are sized.
--   is_perfect: the last item is a perfect extension of the prefix. See `mining/search/next_level.sql`.
--   is_first_in_class: true for one node of each equivalence class (the nodes with one prefix) after level 1.
--   inherited_perfect_count: the perfect extensions of the prefix that were found at earlier levels.
--   perfect_extension_count: those, plus the perfect extensions in the node's equivalence class.
--   join_partner_count: the other nodes of the equivalence class with which the node forms candidates.
--   counted_at, is_paused: set by `apriori/levels.sql`.
select
    rank as node_id,
    1::smallint as level,
    -1 - grp as prefix_id,
    rank as partner_id,
    rank,
    code,
    {% if has_categories %}
    (case when category is null then -code else dense_rank() over (order by category) end)::integer as category,
    {% else %}
    null::boolean as category,
    {% endif %}
    grp,
    min_count,
    support,
    0::bigint as chunk_count,
    false as is_perfect,
    false as is_first_in_class,
    0 as inherited_perfect_count,
    0 as perfect_extension_count,
    (count(*) over (partition by grp) - 1)::integer as join_partner_count,
    null::double as counted_at,
    null::boolean as is_paused
from {{ items }}
