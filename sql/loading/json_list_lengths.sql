-- Input:  records (record).
-- Output: one row if the file is one object of several flat lists, some of which may be null: (lengths), the distinct lengths.
with first_records as (
    select record from {{ records }} limit 2
),

objects as (
    select json_extract(record, '$.*') as entries
    from first_records
    where (select count(*) from first_records) = 1
)

select list_distinct(list_transform(entries, lambda entry: json_array_length(entry))) as lengths
from objects
where
    len(list_filter(entries, lambda entry: json_type(entry) = 'ARRAY')) > 1
    and list_bool_and(list_transform(entries, lambda entry: (
        json_type(entry) in ('ARRAY', 'NULL') and not list_has_any(json_type(entry, '$[*]'), ['ARRAY', 'OBJECT'])
    )))
