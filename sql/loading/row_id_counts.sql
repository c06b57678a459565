-- Input:  long_rows (item_position), unnested from a table of baskets; alias, the column that may identify a basket.
-- Output: one row: the number of baskets that have an id, and the number of distinct ids.
select count(id) as basket_count, count(distinct id) as id_count
from (select {{ trim_cell(alias ~ '::varchar') }} as id from {{ long_rows }} where item_position = 1)
