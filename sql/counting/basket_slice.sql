-- Input:  baskets, a temporary table; tids, a range; in_transaction.
-- Output: one row per basket in that range, with its 0-based row number as tid.
-- Row ids of uncommitted rows do not start at 0, so inside a transaction the lowest is subtracted.
with numbered as (
    select rowid{{ ' - (select min(rowid) from ' ~ baskets ~ ')' if in_transaction }} as tid, *
    from {{ baskets }}
)

select * replace (tid::integer as tid)
from numbered
where tid >= {{ tids.start }} and tid < {{ tids.stop }}
