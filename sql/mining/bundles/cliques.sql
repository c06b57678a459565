-- Input:  candidates (grp, support, codes); pairs, from `pairs.sql`; optional bound_thresholds (grp, threshold), which
--         restricts the test to candidates with bound >= threshold.
-- Output: one row per tested candidate in which every pair is a link.
--   is_ready: its strength also reaches the threshold, so no untested candidate can be stronger.
-- Strengths are summed as decimals, so that the order of summation cannot break a tie.
with links as materialized (
    select
        {{ pack_pair('code_a', 'code_b') }} as pair_key,
        strength::decimal(38, 12) as strength,
        support / expected_count as adjusted_lift
    from {{ pairs }}
    where is_link
),

tested as materialized (
    select
        row_number() over () as candidate_id,
        candidates.grp,
        candidates.support,
        candidates.codes,
        {{ 'bound_thresholds.threshold' if bound_thresholds else '0 as threshold' }}
    from {{ candidates }} as candidates
    semi join links on {{ pack_pair('candidates.codes[1]', 'candidates.codes[2]') }} = links.pair_key
    {% if bound_thresholds %}
    inner join {{ bound_thresholds }} as bound_thresholds on candidates.grp = bound_thresholds.grp
    where candidates.bound >= bound_thresholds.threshold
    {% endif %}
),

item_pairs as (
    select candidate_id, code_a, unnest(codes) as code_b
    from (select candidate_id, codes, unnest(codes) as code_a from tested)
),

link_totals as (
    select
        item_pairs.candidate_id,
        count(*) as link_count,
        sum(links.strength)::double as strength,
        min(links.adjusted_lift) as adjusted_lift
    from item_pairs
    inner join links on {{ pack_pair('item_pairs.code_a', 'item_pairs.code_b') }} = links.pair_key
    where item_pairs.code_a < item_pairs.code_b
    group by item_pairs.candidate_id
)

select
    tested.grp,
    tested.support,
    tested.codes,
    link_totals.strength,
    link_totals.adjusted_lift,
    link_totals.strength >= tested.threshold as is_ready
from tested
inner join link_totals on tested.candidate_id = link_totals.candidate_id
where 2 * link_totals.link_count = len(tested.codes) * (len(tested.codes) - 1)
