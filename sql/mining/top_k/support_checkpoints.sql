-- Input:  groups (grp, transactions); items (grp, support).
-- Output: one row per group, in order; checkpoints lists the supports of its 16th, 64th, 256th... most frequent item.
with ranked as (
    select grp, support, row_number() over (partition by grp order by support desc) as frequency_rank
    from {{ items }}
    -- A power of two is a power of four exactly when it is 1 modulo 3.
    qualify frequency_rank >= 16 and bit_count(frequency_rank) = 1 and frequency_rank % 3 = 1
)

select
    grps.transactions,
    coalesce(
        list(ranked.support order by ranked.frequency_rank) filter (where ranked.grp is not null), []
    ) as checkpoints
from {{ groups }} as grps
left join ranked on grps.grp = ranked.grp
group by grps.grp, grps.transactions
order by grps.grp
