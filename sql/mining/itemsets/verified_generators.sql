-- Input:  itemsets, from `generators.sql`; subsets, the rows of `required_subsets.sql` with their support.
-- Output: one row per itemset whose support differs from that of each of those subsets.
with non_generators as (
    select superset_codes
    from {{ subsets }}
    where superset_support = case when len(codes) = 0 then transactions else support end
)

select *
from {{ itemsets }} as itemsets
anti join non_generators on itemsets.codes = non_generators.superset_codes
