-- Input:  records (record); columns, each a name and a structure for json_transform; pointers, one for each column.
-- Output: one row per record that is not null or {}, with the value at each JSON pointer as a column.
select
    {% for name, structure in columns %}
    json_transform(entries[{{ loop.index }}], {{ structure | literal }}) as {{ name | identifier }},
    {% endfor %}
from (select json_extract(record, {{ pointers | literal }}) as entries from {{ records }} where record not in ('null', '{}'))
