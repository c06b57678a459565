-- Input:  rules (support, antecedent_count, consequent_count, transactions);
--         log_alpha, the log of a significance level.
-- Output: one row per rule; passes_bound is true if an upper bound on its p-value is below that level.
-- Hoeffding's bound: if a fraction p of n draws succeed where q < p is expected, the tail probability is at most
-- exp(-n KL(p, q)). It costs two logarithms, and saves the exact sum for most rules.
with rates as (
    select *, support / antecedent_count as observed_rate, consequent_count / transactions as expected_rate
    from {{ rules }}
)

select
    * exclude (observed_rate, expected_rate),
    support as support_count,
    case
        when observed_rate <= expected_rate then false
        else antecedent_count * (
            observed_rate * ln(observed_rate / expected_rate)
            + (1 - observed_rate) * ln(greatest(1 - observed_rate, 1e-300) / (1 - expected_rate)) - 1e-12
        ) > -({{ log_alpha | literal }}) + 1e-6
    end as passes_bound
from rates
