-- One row is a product, with the three of other aisles that go with it most surely.
with links as (
    select item_a, item_b, strength from {{ ref("pairs_across_aisles") }} where is_link
),

both_ways as (
    select item_a as product, item_b as other, strength from links
    union all
    select item_b as product, item_a as other, strength from links
)

select product, max_by(other, strength, 3) as suggestions
from both_ways
group by product
