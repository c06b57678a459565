-- Input:  related, from `store/related_rows.sql`; basket (items), one row; group_columns.
-- Output: one row per group and item that is related to the basket, with the columns of `store/macro/reasons.sql`. It has
--         the measures of the pair that contributes most. The priority is negative, and orders by the summed score.
with contributions as (
    select *, sum(exact_score) over (partition by {{ list_columns(group_columns) }}related_item) as basket_score
    from {{ related }}
    where item in (select unnest(basket.items) from {{ basket }} as basket)
    qualify row_number() over (partition by {{ list_columns(group_columns) }}related_item order by score desc, item asc) = 1
)

select
    {{ list_columns(group_columns) }}-row_number() over (order by basket_score asc, related_item desc) as priority,
    'related' as reason,
    [item] as antecedent,
    [related_item] as consequent,
    confidence,
    lift,
    support
from contributions
