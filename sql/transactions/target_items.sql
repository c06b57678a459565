-- Input:  rows (item, target); limit.
-- Output: one row for each of the first `limit` items for which the target is true in every row, as text.
select item::varchar as item_text
from {{ rows }}
where item is not null
group by item
having bool_and(coalesce(target, false))
order by item
limit {{ limit }}
