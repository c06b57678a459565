-- Input:  parsed_rows, max_rows.
-- Output: one row for each of the first max_rows input rows, in order.
select * exclude (row_position)
from (select row_number() over () as row_position, * from {{ parsed_rows }} limit {{ max_rows }})
order by row_position
