-- Input:  rules, NAME_rules; labels (item, label).
-- Output: one row for each of the five items that occur in the most rules.
with rule_counts as (
    select item, count(*) as rule_count
    from (
        select unnest(antecedent) as item from {{ rules }}
        union all
        select unnest(consequent) as item from {{ rules }}
    )
    group by item
)

select labels.label, rule_counts.rule_count
from rule_counts
inner join {{ labels }} as labels on rule_counts.item = labels.item
order by rule_counts.rule_count desc, rule_counts.item asc
limit 5
