-- Input:  basket_recommendations (held_out_item, global_ranks); candidates (global_rank, item_id);
--         item_dictionary (value, item_id, is_source_item).
-- Output: one row, with the number of baskets whose recommendations include their held-out item.
select count(*) as hit_count
from (select held_out_item, unnest(global_ranks) as global_rank from {{ basket_recommendations }}) as recommended
inner join {{ candidates }} as candidates on recommended.global_rank = candidates.global_rank
semi join {{ item_dictionary }} as dictionary
    on candidates.item_id = dictionary.item_id and recommended.held_out_item = dictionary.value and dictionary.is_source_item
