-- Input:  rows (key_0); either key_range, (inclusive start, exclusive end) with none for an open end, or partition_count
--         and partition_index.
-- Output: the rows of one partition. All rows of a transaction are in the same partition.
-- If the rows are sorted by an integer id, a range lets DuckDB skip the row groups outside it.
select *
from {{ rows }}
{% if key_range %}
{% set start, end = key_range %}
where {{ 'key_0 >= ' ~ start if start is not none else 'true' }} and {{ 'key_0 < ' ~ end if end is not none else 'true' }}
{% else %}
where hash(key_0) % {{ partition_count }} = {{ partition_index }}
{% endif %}
