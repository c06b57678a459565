-- Input:  parsed_rows (c0, c1, ...), max_rows.
-- Output: one row for each of the first max_rows input rows, as text with '' for NULL.
select coalesce(columns('^c\d+$')::varchar, '')
from {{ parsed_rows }}
limit {{ max_rows }}
