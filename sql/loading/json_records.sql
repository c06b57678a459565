-- Input:  file (reader settings), json_format.
-- Output: one row per top-level JSON value, or per element of a top-level array: (record), with its original text.
select json as record
from read_json_objects(
    {{ file.path | literal }},
    format = '{{ json_format }}', compression = '{{ file.compression }}', hive_partitioning = false
)
