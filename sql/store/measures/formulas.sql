-- Input:  rules (support_count, antecedent_count, consequent_count, transactions, p_value).
-- Output: one row per rule, plus every measure, without `transactions`.
-- _n counts all transactions; _a, _c and _ac count those that contain the antecedent, the consequent and both.
-- _excess is _n * _ac - _a * _c, computed exactly. A division gives infinity for x/0 and NULL for 0/0.
-- store/measures.py parses each measure and the one-line comment above it, for --sort, the docs and column comments.
with counts as (
    select
        *,
        transactions::double as _n,
        antecedent_count::double as _a,
        consequent_count::double as _c,
        support_count::double as _ac,
        (transactions::hugeint * support_count - antecedent_count::hugeint * consequent_count)::double as _excess
    from {{ rules }}
)

select
    * exclude (transactions, p_value, _n, _a, _c, _ac, _excess),
    -- Support minus the support expected under independence.
    _excess / (_n * _n) as leverage,
    -- How much more often the rule would fail if its sides were independent.
    nullif(_a * (_n - _c) / (_n * (_a - _ac)), 'nan') as conviction,
    -- The fraction of transactions that contain the antecedent (coverage).
    _a / _n as antecedent_support,
    -- The fraction of transactions that contain the consequent.
    _c / _n as consequent_support,
    -- Association, from -1 (negative) to 1 (positive).
    nullif(_excess / greatest(_ac * (_n - _a), _a * (_c - _ac)), 'nan') as zhangs_metric,
    -- The transactions that contain both sides, as a fraction of those that contain either.
    _ac / (_a + _c - _ac) as jaccard,
    -- The gain of confidence over the consequent's support, as a fraction of the largest possible gain.
    nullif(_excess / (_a * (_n - _c)), 'nan') as certainty,
    -- The mean of the confidences in the two directions.
    (_ac / _a + _ac / _c) / 2 as kulczynski,
    -- The geometric mean of those two confidences.
    _ac / sqrt(_a * _c) as cosine,
    -- The lower of those two confidences.
    _ac / greatest(_a, _c) as all_confidence,
    -- How unequal the supports of the sides are, from 0 to 1.
    abs(_a - _c) / (_a + _c - _ac) as imbalance,
    -- Confidence minus the consequent's support.
    _excess / (_a * _n) as added_value,
    -- The odds of the consequent with the antecedent, divided by its odds without it.
    nullif(_ac * (_n - _a - _c + _ac) / ((_a - _ac) * (_c - _ac)), 'nan') as odds_ratio,
    -- The probability of the consequent with the antecedent, divided by its probability without it.
    nullif(_ac * (_n - _a) / (_a * (_c - _ac)), 'nan') as relative_risk,
    -- The correlation of the two sides.
    nullif(_excess / sqrt(_a * _c * (_n - _a) * (_n - _c)), 'nan') as phi,
    -- Cohen's agreement of the two sides beyond chance.
    nullif(2 * _excess / (_a * (_n - _c) + _c * (_n - _a)), 'nan') as kappa,
    -- Pearson's statistic for independence, with no continuity correction.
    nullif(_n * _excess * _excess / (_a * _c * (_n - _a) * (_n - _c)), 'nan') as chi_squared,
    -- The one-sided p-value of Fisher's exact test, not adjusted.
    least(counts.p_value, 1) as p_value
from counts
