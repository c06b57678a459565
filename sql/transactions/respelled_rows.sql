-- Input:  rows, with the text column `column`; items (item); is_key.
-- Output: the input rows, with `column` in the spelling that `items` has.
-- If `items` has Milk, then MILK and milk become Milk, and Tea stays Tea. With `is_key`, MILK and milk are unchanged if
-- another row already has Milk.
with _apriori_rows as (
    select * replace ({{ column }}::varchar as {{ column }}) from {{ rows }}
),

_apriori_items as (
    select distinct item from {{ items }} where item is not null
),

_apriori_spellings as (
    select {{ normalize_spelling('item') }} as normalized_item, min(item) as item
    from _apriori_items
    {% if is_key %}
    where item not in (select {{ column }} from _apriori_rows where {{ column }} is not null)
    {% endif %}
    group by all
)

select src.* replace (coalesce(exact.item, inexact.item, src.{{ column }}) as {{ column }})
from _apriori_rows as src
left join _apriori_items as exact on src.{{ column }} = exact.item
left join _apriori_spellings as inexact on {{ normalize_spelling('src.' ~ column) }} = inexact.normalized_item
