-- Input:  tid_items (tid, rank); trie; depth; previous_matches, this template's output for depth - 1, if any;
--         has_utility; optional max_rows.
-- Output: one row per basket and trie node of this depth whose prefix the basket contains.
-- A match is extended only with the later items of the same basket: in the basket {a, b, c}, the match a tries the
-- edges to ab and ac. So the work is proportional to the matches, not to baskets times itemsets.
select
    tid_items.tid,
    trie.node_id,
    trie.rank,
    trie.itemset_id,
    {% if has_utility %}
    tid_items.utility{{ ' + matches.utility' if previous_matches }} as utility,
    {% endif %}
    trie.has_children
{% if previous_matches %}
from {{ previous_matches }} as matches
inner join (
    select * from {{ tid_items }} where rank in (select rank from {{ trie }} where depth = {{ depth }})
) as tid_items on matches.tid = tid_items.tid and matches.rank < tid_items.rank
inner join {{ trie }} as trie on {{ pack_key('matches.node_id', 'tid_items.rank') }} = trie.edge_key
where matches.has_children and trie.depth = {{ depth }}
{% else %}
from {{ tid_items }} as tid_items
inner join {{ trie }} as trie on tid_items.rank = trie.edge_key
{% endif %}
{% if max_rows %}
limit {{ max_rows }}
{% endif %}
