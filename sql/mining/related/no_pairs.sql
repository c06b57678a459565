-- Input:  none.
-- Output: no rows, with the columns of `top_pairs.sql`.
select 0 as item_id, 0 as related_id, 0::bigint as support, 0::double as score, 0 as rank
where false
