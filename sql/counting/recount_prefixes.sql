-- Input:  items (rank, frequency_rank, min_count); pairs (prefix_id, is_shared_bucket) from the hashed pass.
-- Output: one row per prefix item with a shared bucket that may be frequent. Its pairs must be counted again, exactly.
--         prefix_index is its matrix row in that second pass.
select rank, frequency_rank, min_count, (row_number() over (order by rank) - 1)::integer as prefix_index
from {{ items }}
where rank in (select prefix_id from {{ pairs }} where is_shared_bucket)
