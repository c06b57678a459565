-- Input:  required_prefixes (grp, support, codes); shard_nodes, the nodes of all shards, or none.
-- Output: one row per search node, as in `mining/search/nodes.sql`. A group's required prefix is a node too, and is added
--         here because no shard returns it.
select grp, support, codes as path, []::integer[] as perfect_codes
from {{ required_prefixes }}
where len(codes) > 0
{% if shard_nodes %}
union all
select grp, support, path, perfect_codes
from {{ shard_nodes }}
{% endif %}
