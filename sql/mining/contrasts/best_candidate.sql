-- Input:  candidates (item_ids); their counts, and target_total and other_total, among the baskets not yet covered;
--         first_strength, that of the first contrast, or 0; item_count, the distinct items; max_size.
-- Output: one row for the next contrast, or none if no candidate passes. docs/compare.md defines the tests.
-- The strength is the G statistic of the table of (contains the candidate or not) by (target or not).
with cells as (
    select *, target_count + other_count as match_count, {{ target_total + other_total }} - match_count as rest_count
    from {{ counts }}
    -- The share in the target is at least 1.2 times that in the others.
    where target_count > 0 and 5 * target_count::hugeint * {{ other_total }} >= 6 * other_count::hugeint * {{ target_total }}
),

tested as (
    select
        *,
        2 * (
            {% for side, total in [('target', target_total), ('other', other_total)] %}
            {% for observed, row_total in [(side ~ '_count', 'match_count'), ('(%d - %s_count)' % (total, side), 'rest_count')] %}
            + case when {{ observed }} > 0 then {{ observed }} * ln({{ observed }}::double * {{ target_total + other_total }} / ({{ row_total }}::double * {{ total }})) else 0 end
            {% endfor %}
            {% endfor %}
        ) as strength
    from cells
),

passing as (
    select *
    from tested
    where
        strength >= 0.02 * {{ first_strength | literal }}
        -- Bonferroni's correction, for every itemset of this size and for every size.
        and strength >= 2 * (
            lgamma({{ item_count + 1 }}) - lgamma(size + 1) - lgamma({{ item_count + 1 }} - size) + ln({{ max_size }} / 0.05)
        )
    qualify strength >= 0.97 * max(strength) over ()
)

select passing.candidate_id, candidates.item_ids, passing.strength, passing.target_count, passing.other_count
from passing
inner join {{ candidates }} as candidates on passing.candidate_id = candidates.rowid
order by passing.size asc, passing.strength desc, candidates.item_ids asc
limit 1
