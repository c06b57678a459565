-- Input:  candidates; supports (codes, support), of the candidates that were not pruned; min_count; across, the option.
-- Output: one row per candidate, with its support and verdict.
select
    candidates.* exclude (conflicting_option),
    supports.support,
    case
        when candidates.conflicting_option = '--taxonomy' then 'holds its own ancestor'
        when candidates.conflicting_option = '--across' then {{ ('holds two items of one ' ~ across) | literal }}
        when candidates.missing_subset is not null then 'pruned'
        when supports.support >= {{ min_count }} then 'frequent'
        else 'infrequent'
    end as verdict,
    verdict = 'frequent' as is_extendable
from {{ candidates }} as candidates
left join {{ supports }} as supports on candidates.codes = supports.codes
