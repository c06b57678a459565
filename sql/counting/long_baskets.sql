-- Input:  baskets (ranks); min_length; max_rows.
-- Output: one row per basket with at least min_length items, up to the max_rows longest.
select rowid as tid, ranks
from {{ baskets }}
where len(ranks) >= {{ min_length }}
order by len(ranks) desc, list_sort(ranks) asc
limit {{ max_rows }}
