-- Input:  counts, the item counts that Spark computed; has_label.
-- Output: the input rows, with the columns of `transactions/item_counts.sql`. `checksum` is always 0.
select *{{ ' replace (label::varchar as label)' if has_label }}, 0 as checksum
from {{ counts }}
