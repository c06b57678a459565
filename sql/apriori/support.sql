-- Apriori, step 3: count the support of each candidate.
-- Input:  candidates (prefix_id, partner_id, is_only_chunk, chunk_support); lowest_min_count, over all groups.
-- Output: one row per candidate whose support is at least lowest_min_count.
-- The WHERE clause is an optimization: the support in a candidate's only chunk is already its total, so an infrequent
-- candidate is dropped before the costly GROUP BY. For any other chunk, the condition is chunk_support >= 0.
select prefix_id, partner_id, sum(chunk_support)::bigint as support, count(*) as chunk_count
from {{ candidates }}
where chunk_support >= is_only_chunk::integer * {{ lowest_min_count }}
group by prefix_id, partner_id
having sum(chunk_support) >= {{ lowest_min_count }}
