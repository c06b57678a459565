-- Input:  joinable_nodes (node_id, prefix_id, chunk_count, join_partner_count) of one level; tuning.
-- Output: one row per batch: a range of node ids that covers whole equivalence classes and can be extended at once.
-- A class's batch is the integer part of the running total of batch_fraction: 0.4, 0.4 and 0.4 give 0, 0 and 1.
with classes as (
    select
        min(node_id) as first_node_id,
        max(node_id) as last_node_id,
        sum(join_partner_count) // 2 as candidate_count,
        {{ estimate_batch_count(tuning) }} as batch_fraction
    from {{ joinable_nodes }}
    group by prefix_id
)

select min(first_node_id) as first_node_id, max(last_node_id) as last_node_id, sum(candidate_count) as candidate_count
from (select *, floor(sum(batch_fraction) over (order by first_node_id)) as batch_index from classes)
group by batch_index
order by batch_index
