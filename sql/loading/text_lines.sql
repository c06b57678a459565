-- Input:  file (reader settings), skip, is_spmf (which excludes metadata and comment lines).
-- Output: one row per non-empty line after the first `skip`: (line_number, content).
-- The delimiter is a string that does not occur, so read_csv returns whole lines.
with numbered_lines as (
    select row_number() over () as line_number, content
    from read_csv(
        {{ file.path | literal }},
        auto_detect = false, header = false, compression = '{{ file.compression }}', hive_partitioning = false,
        delim = e'\x1f\x1e\x1d', quote = '', escape = '', comment = '', strict_mode = true,
        max_line_size = {{ file.max_line_size }}, buffer_size = {{ file.buffer_size }},
        columns = { content: 'varchar' }
    )
)

select line_number, content
from numbered_lines
where line_number > {{ skip }} and content is not null{{ " and content[1] not in ('@', '#', '%')" if is_spmf }}
