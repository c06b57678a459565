-- Input:  records (record), number_pattern.
-- Output: one row per record: (record), with each number as a string, because DuckDB's parser converts 1.10 to 1.1.
-- For example, [1.10, "a1", NaN] becomes ["1.10", "a1", ""]. Each match of number_pattern skips whole strings up to the
-- next number. The appended 0, which the slice removes, ends the last match, so that no match starts inside a string.
select regexp_replace(record || ' 0', {{ number_pattern | literal }}, '\1"\2"', 'g')[:-5] as record
from {{ records }}
