-- Input:  candidates, bound_thresholds and cliques of one round; selected_bundles (grp, rank, codes); max_bundles.
-- Output: one row per candidate for the next round: it is untested or not ready, and no selected bundle excludes it.
with undecided as (
    select candidates.*
    from {{ force_parallel_scan(candidates, 'support') }} as candidates
    inner join {{ bound_thresholds }} as bound_thresholds on candidates.grp = bound_thresholds.grp
    where candidates.bound < bound_thresholds.threshold
    union all
    select grp, support, codes, strength as bound from {{ cliques }} where not is_ready
),

-- One row; is_covered[code] is true if that item is in a selected bundle.
lookup as (
    select
        list(
            codes.code in (select unnest(bundles.codes) from {{ selected_bundles }} as bundles) order by codes.code
        ) as is_covered
    from generate_series(
        1, (select max(list_max(bundles.codes)) from {{ selected_bundles }} as bundles)
    ) as codes (code)
),

-- At most half of a candidate's items may be in selected bundles.
eligible as materialized (
    select
        undecided.*,
        row_number() over () as candidate_id,
        list_filter(undecided.codes, lambda code: lookup.is_covered[code]) as covered_codes
    from undecided
    left join lookup on true
    where
        undecided.grp not in (select grp from {{ selected_bundles }} where rank = {{ max_bundles }})
        and 2 * len(covered_codes) <= len(undecided.codes)
),

-- No selected bundle may contain two of a candidate's items.
overlapping as (
    select covered_items.candidate_id
    from (
        select candidate_id, unnest(covered_codes) as code from eligible where len(covered_codes) > 1
    ) as covered_items
    inner join (select rank, unnest(codes) as code from {{ selected_bundles }}) as bundle_items
        on covered_items.code = bundle_items.code
    group by covered_items.candidate_id, bundle_items.rank
    having count(*) > 1
)

select eligible.* exclude (candidate_id, covered_codes)
from eligible
anti join overlapping on eligible.candidate_id = overlapping.candidate_id
