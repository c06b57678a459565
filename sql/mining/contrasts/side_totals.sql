-- Input:  baskets (target; weight if has_weights); max_weight.
-- Output: one row, with the number of baskets that are compared, the total weight of each side, an invalid weight if
--         there is one, and the greatest common divisor of the weights, or NULL if there are none.
with weights as (
    select
        target,
        {{ 'weight' if has_weights else '1 as weight' }},
        count(*) as basket_count,
        weight between 0 and {{ max_weight }} and weight % 1 = 0 as is_valid
    from {{ baskets }}
    where target is not null
    group by all
),

valid_weights as (
    select target, weight::bigint as weight, basket_count from weights where is_valid and weight != 0
)

select
    coalesce(sum(basket_count), 0) as basket_count,
    coalesce(sum(weight::hugeint * basket_count) filter (where target), 0) as target_total,
    coalesce(sum(weight::hugeint * basket_count) filter (where not target), 0) as other_total,
    (select min(weights.weight)::varchar from weights where not weights.is_valid) as invalid_weight,
    {{ 'list_reduce(list(weight), lambda divisor, next_weight: gcd(divisor, next_weight))' if has_weights else 'null' }} as weight_unit
from valid_weights
