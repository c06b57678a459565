-- Input:  bundles; pairs and longer_bundles, those of three or more items, both with the columns of `itemset_totals.sql`.
-- Output: one row per bundle, with those columns. A bundle of two items takes them from its pair.
select * from {{ longer_bundles }}
union all by name
select bundles.*, columns(lambda name: name in ('customer_count', 'top_customer_count', 'utility'))
from {{ bundles }} as bundles
inner join {{ pairs }} as pairs on bundles.codes = pairs.codes
