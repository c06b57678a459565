-- Input:  path of a file of sampled lines, delimiter, width (an upper bound on the cells in a row).
-- Output: one row per CSV row: the list `cells`, padded with NULL. Parse errors are ignored.
-- nullstr is a string that does not occur, so that an empty cell differs from the padding.
select list_value(*columns(*)) as cells
from read_csv(
    {{ path | literal }},
    auto_detect = false, header = false, compression = 'uncompressed', hive_partitioning = false, parallel = false,
    delim = {{ delimiter | literal }}, quote = '"', escape = '"', comment = '', nullstr = e'\x1f\x1e',
    strict_mode = false, ignore_errors = true, null_padding = true, new_line = '\n', max_line_size = 32000000,
    columns = { {% for index in range(width) %}c{{ index }}: 'varchar'{{ ', ' if not loop.last }}{% endfor %} }
)
