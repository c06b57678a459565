-- Input:  records (record).
-- Output: one row: the combined structure of all records, and the first record that has a duplicate key, if any.
select
    json_group_structure(record) as structure,
    any_value(record) filter (where list_unique(keys) < len(keys)) as invalid_record
from (select record, json_keys(record) as keys from {{ records }})
