-- Input:  rows (item), a table; spellings (spelling, item).
-- Output: no rows. Each merged spelling is replaced in place, so the rows keep their order.
update {{ rows }} as staged_rows
set item = spellings.item
from {{ spellings }} as spellings
where staged_rows.item = spellings.spelling
