-- Input:  data_rows (cell), with one item in each row; padding.
-- Output: one row per input row: (key_N, passthrough_N, item). An item equal to padding is NULL.
select * exclude (cell, cells), {{ 'nullif(cell::varchar, ' ~ padding | literal ~ ')' if padding else 'cell' }} as item
from {{ data_rows }}
