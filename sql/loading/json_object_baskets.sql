-- Input:  records (record), with one object from transaction id to list of items.
-- Output: one row per entry of the object: (transaction_id, items).
select unnest(json_keys(record)) as transaction_id, unnest(json_extract(record, '$.*')) ->> '$[*]' as items
from {{ records }}
