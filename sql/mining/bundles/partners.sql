-- Input:  pairs (code_a, code_b, strength, is_link).
-- Output: one row per item that has a link, with
--   partners: the codes of the items that it is linked to.
--   cumulative_strengths: element n is the sum of its n strongest links. Strengths 9, 5, 2 give [9, 14, 16].
with links as (
    select unnest([code_a, code_b]) as code, unnest([code_b, code_a]) as partner, strength
    from {{ pairs }}
    where is_link
),

summed as (
    select *, sum(strength) over (partition by code order by strength desc, partner asc) as cumulative_strength
    from links
)

select code, list(partner) as partners, list_sort(list(cumulative_strength)) as cumulative_strengths
from summed
group by code
