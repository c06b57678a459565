-- Input:  known_items (item, label).
-- Output: one row per item, with a unique display `label`. An item without a label is displayed as itself. If several
--         items share a label, the item is appended, as in `T-shirt (10133)`.
with _apriori_labelled as (
    select distinct item, coalesce(label, item::varchar) as label from {{ known_items }}
)

select
    item,
    case
        when count(*) over (partition by label) > 1 then label || ' (' || item::varchar || ')' else label
    end as label
from _apriori_labelled
