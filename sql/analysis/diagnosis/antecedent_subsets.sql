-- Input:  items (item_id, item_text); antecedent and consequent, lists of item texts; mask_count, which may be none.
-- Output: one row per non-empty itemset to count: a subset of the antecedent, with or without the consequent.
-- Each bit mask below mask_count selects a subset: of [a, b, c], the mask 5 = 0b101 selects [a, c]. Without mask_count,
-- the subsets are the empty set and the whole antecedent.
with subsets as (
    {% if mask_count %}
    select list_filter(
        {{ antecedent | literal }}, lambda item, item_index: (mask >> (item_index - 1)) & 1 = 1
    ) as subset
    from range(0, {{ mask_count }}) as masks (mask)
    {% else %}
    select unnest([[], {{ antecedent | literal }}]) as subset
    {% endif %}
),

itemsets as (
    select
        subset,
        has_consequent,
        unnest(subset || case when has_consequent then {{ consequent | literal }} else [] end) as item_text
    from subsets
    cross join (values (false), (true)) as choices (has_consequent)
)

select itemsets.subset, itemsets.has_consequent, list(items.item_id) as codes
from itemsets
inner join {{ items }} as items on itemsets.item_text = items.item_text
group by itemsets.subset, itemsets.has_consequent
