-- Input:  thresholds (grp, transactions).
-- Output: one row per group, with the empty itemset. It is the required prefix when no item is required.
select grp, []::integer[] as codes, transactions as support
from {{ thresholds }}
