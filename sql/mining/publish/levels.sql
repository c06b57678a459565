-- Input:  the search's statistics as parallel lists: sizes, candidate_counts, seconds, methods; itemsets, as stored.
-- Output: NAME_levels, one row per itemset size. The method is 'implied' for a size that the search did not count.
with searched as (
    select
        unnest({{ sizes | literal }}::integer[]) as level,
        unnest({{ candidate_counts | literal }}::bigint[]) as candidates,
        unnest({{ seconds | literal }}::double[]) as seconds,
        unnest({{ methods | literal }}::varchar[]) as method
),

stored as (
    select size as level, count(*) as frequent from {{ itemsets }} group by size
)

select
    coalesce(searched.level, stored.level) as level,
    coalesce(searched.candidates, 0) as candidates,
    coalesce(stored.frequent, 0) as frequent,
    coalesce(searched.seconds, 0) as seconds,
    coalesce(searched.method, 'implied') as method
from searched
full join stored on searched.level = stored.level
order by level
