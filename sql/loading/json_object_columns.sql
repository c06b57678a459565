-- Input:  rows, with one row whose columns are lists of equal length.
-- Output: one row per list index, with that element of each column.
select unnest(columns(*)) from {{ rows }}
