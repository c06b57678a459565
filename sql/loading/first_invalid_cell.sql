-- Input:  baskets (invalid_position, invalid_cell), in file order.
-- Output: one row for the first basket with an invalid cell, or no rows.
select row_position, invalid_position, invalid_cell
from (select row_number() over () as row_position, invalid_position, invalid_cell from {{ baskets }})
where invalid_position is not null
order by row_position
limit 1
