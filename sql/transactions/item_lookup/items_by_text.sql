-- Input:  matches, from `matches.sql`.
-- Output: one row per text and pattern, with the sorted list of the items that it matches, as text.
select requested_text, pattern, list(item::varchar order by item) as items
from {{ matches }}
group by requested_text, pattern
