-- Input:  joined, from `join_keys.sql`; column, its key column.
-- Output: one row for the most repeated key, or no row if all keys are unique.
select min({{ column }})::varchar as key_text, count(*) as row_count
from {{ joined }}
where _apriori_key is not null
group by _apriori_key
having count(*) > 1
order by row_count desc, key_text asc
limit 1
