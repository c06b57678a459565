-- Input:  parsed_rows (see split_lines.sql), delimiter, width, is_ragged, footer (its label, or none).
-- Output: one row for the first line with too few cells or a value beyond `width`, or no rows.
-- Blank lines and the footer are ignored.
select
    line_number,
    array_to_string(cells, {{ delimiter | literal }}) as content,
    'it has ' || len(cells) || ' cells, not {{ width }}' as cause
from {{ parsed_rows }}
where
    (len(cells) < {{ 0 if is_ragged else width }} or trim(array_to_string(cells[{{ width + 1 }}:], '')) != '')
    and trim(array_to_string(cells, '')) != ''
    {{ 'and not list_contains(cells, ' ~ footer | literal ~ ')' if footer }}
order by line_number
limit 1
