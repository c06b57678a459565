-- Input:  itemsets (itemset_id, codes); items (code, rank).
-- Output: one row per trie node: a distinct prefix of the itemsets, with their items sorted rarest first.
--   itemset_id: set if the prefix is a whole itemset. {a, b} and {a, c} give the nodes a (NULL), ab and ac.
--   edge_key: the parent's node_id and the last item's rank, packed into one integer. At depth 1 it equals the rank.
with sorted_itemsets as (
    select members.itemset_id, list_sort(list(items.rank)) as ranks
    from (select itemset_id, unnest(codes) as code from {{ itemsets }}) as members
    inner join {{ items }} as items on members.code = items.code
    group by members.itemset_id
),

prefixes as materialized (
    select
        (row_number() over ())::integer as node_id,
        ranks[:depth] as prefix,
        max(itemset_id) filter (where depth = len(ranks)) as itemset_id,
        bool_or(depth < len(ranks)) as has_children
    from (select *, unnest(range(1, len(ranks) + 1)) as depth from sorted_itemsets)
    group by prefix
)

select
    prefixes.node_id,
    len(prefixes.prefix) as depth,
    {{ pack_key('coalesce(parents.node_id, 0)', 'prefixes.prefix[-1]') }} as edge_key,
    prefixes.prefix[-1] as rank,
    prefixes.itemset_id,
    prefixes.has_children
from prefixes
left join prefixes as parents on prefixes.prefix[:-2] = parents.prefix
