-- Input:  rules (support_count, antecedent_count, consequent_count, transactions).
-- Output: one row per rule, plus p_value: the probability of at least this support_count if the two sides were
--         independent (Fisher's one-sided exact test). _a, _b, _c and _d are the cells of the 2x2 contingency table.
-- The hypergeometric tail t0 + t1 + t2 is computed as t0 * (1 + t1/t0 * (1 + t2/t1)), since each ratio is cheap.
-- t0 comes from deviances and Stirling remainders, because log-factorials near a billion lose precision on subtraction.
with cells as (
    select
        *,
        support_count::hugeint * transactions > antecedent_count::hugeint * consequent_count as _is_above,
        antecedent_count - support_count as _only_antecedent,
        consequent_count - support_count as _only_consequent,
        transactions - antecedent_count - consequent_count + support_count as _neither
    from {{ rules }}
),

-- At or below the expected count, p_value is 1 minus the lower tail, which starts at support_count - 1. That is the
-- upper tail of the table with its columns swapped. If the lower tail is empty (_is_certain), p_value is 1.
mirrored as (
    select
        * exclude (_only_antecedent, _only_consequent, _neither),
        (case when _is_above then support_count else _only_antecedent + 1 end)::double as _a,
        greatest(case when _is_above then _only_antecedent else support_count - 1 end, 0)::double as _b,
        greatest(case when _is_above then _only_consequent else _neither - 1 end, 0)::double as _c,
        (case when _is_above then _neither else _only_consequent + 1 end)::double as _d,
        not _is_above and least(support_count, _neither) = 0 as _is_certain
    from cells
),

margins as (
    select
        *,
        _a + _b + _c + _d as _n,
        (_a::hugeint * _d::hugeint - _b::hugeint * _c::hugeint)::double / _n as _excess,
        -- Enough terms for 13 significant digits, whether they decay geometrically or like a Gaussian.
        (not _is_certain)::integer * least(
            _b, _c,
            ceil(32 / greatest(ln((_a + 1) * (_d + 1) / greatest(_b * _c, 1)), 1e-9)),
            ceil(30 + 8 * sqrt((_a + _b) * (_c + _d) * (_a + _c) * (_b + _d) / (_n * _n * _n)))
        )::bigint as _terms
    from mirrored
),

tails as (
    select
        *,
        exp(
            list_dot_product([1, 1, 1, 1, -1, -1, -1, -1, -1], list_transform(
                [_a + _b, _c + _d, _a + _c, _b + _d, _a, _b, _c, _d, _n], lambda m: {{ compute_stirling_remainder('m') }}
            )) - list_dot_product([_a, _b, _c, _d], list_transform(
                [_a, _b, _c, _d], lambda cell, cell_index: {{ compute_log_ratio(
                    'cell', '[_a + _b, _c + _d][(cell_index + 1) // 2] * [_b + _d, _a + _c][cell_index % 2 + 1] / _n',
                    '([1, -1, -1, 1][cell_index] * _excess)') }}
            ))
        ) * list_reduce(
            -- DuckDB 1.5 reads the wrong row's columns inside list_reduce, so the ratios are listed first.
            list_transform(
                range(_terms, 0, -1), lambda step: (_b - step + 1) * (_c - step + 1) / ((_a + step) * (_d + step))
            ),
            lambda total, ratio: 1 + total * ratio,
            1::double
        ) as _tail
    from margins
)

select
    * exclude (_is_above, _is_certain, _a, _b, _c, _d, _n, _excess, _terms, _tail),
    case when _is_certain then 1 when _is_above then _tail else 1 - _tail end as p_value
from tails
