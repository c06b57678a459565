-- Input:  file (reader settings), delimiter, skip, width, is_ragged; rejects and scans, the names of tables to create.
-- Output: one row per valid CSV row: its untrimmed text as c0, c1, ... and as the list `cells`.
-- Auto-detection is off. Malformed rows go to `rejects`, which first_rejected_line.sql checks before anything is stored.
select *, list_value(*columns(*)) as cells
from read_csv(
    {{ file.path | literal }},
    auto_detect = false, header = false, compression = '{{ file.compression }}', hive_partitioning = false,
    delim = {{ delimiter | literal }}, quote = '"', escape = '"', comment = '', skip = {{ skip }},
    strict_mode = true, null_padding = {{ is_ragged | literal }},
    max_line_size = {{ file.max_line_size }}, buffer_size = {{ file.buffer_size }},
    rejects_table = '{{ rejects }}', rejects_scan = '{{ scans }}',
    columns = { {% for index in range(width) %}c{{ index }}: 'varchar'{{ ', ' if not loop.last }}{% endfor %} }
)
