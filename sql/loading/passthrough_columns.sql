-- Input:  rows (see staged_rows.sql); columns, pairs of a passthrough Column and its name in the file.
-- Output: one row per input row, with only those columns, under the file's names.
select {% for column, name in columns %}{{ column.quoted_name }} as {{ name | identifier }}, {% endfor +%}
from {{ rows }}
