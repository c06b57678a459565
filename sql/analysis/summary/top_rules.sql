-- Input:  rules, rows of NAME_rules; bundles, NAME_bundles or none; labels (item, label); candidate_limit; limit;
--         deduplicate.
-- Output: one row for each of the `limit` rules of highest lift, selected from the top candidate_limit.
-- With deduplicate, only the best rule of each itemset and of each bundle is kept. A rule belongs to every bundle with
-- which it shares at least two items.
with candidates as (
    select
        {{ list_group_values(by, 'rules') }} as group_texts,
        rules.antecedent,
        rules.consequent,
        rules.lift,
        rules.confidence,
        rules.support_count
    from {{ rules }} as rules
    order by
        rules.lift desc, rules.support_count desc, rules.confidence desc,
        rules.antecedent asc, rules.consequent asc, group_texts asc
    limit {{ candidate_limit }}
),

ranked as materialized (
    select
        *,
        list_sort(antecedent || consequent) as items,
        row_number() over (
            order by lift desc, support_count desc, confidence desc, antecedent asc, consequent asc, group_texts asc
        ) as lift_rank
    from candidates
),

{% if bundles %}
bundle_rules as (
    select
        rule_items.lift_rank,
        min(rule_items.lift_rank) over (partition by rule_items.group_texts, bundle_items.rank) as best_lift_rank
    from (select lift_rank, group_texts, unnest(items) as item from ranked) as rule_items
    inner join (
        select {{ list_group_values(by, 'bundles') }} as group_texts, bundles.rank, unnest(bundles.items) as item
        from {{ bundles }} as bundles
    ) as bundle_items on rule_items.item = bundle_items.item and rule_items.group_texts = bundle_items.group_texts
    group by rule_items.lift_rank, rule_items.group_texts, bundle_items.rank
    having count(*) > 1
),

{% endif %}
top_rules as (
    select *
    from ranked
    {% if deduplicate %}
    where
        lift_rank in (select min(lift_rank) from ranked group by group_texts, items)
        {% if bundles %}
        and lift_rank not in (select lift_rank from bundle_rules where lift_rank > best_lift_rank)
        {% endif %}
    {% endif %}
    order by lift_rank
    limit {{ limit }}
)

select
    top_rules.group_texts,
    {{ lookup_labels('top_rules.antecedent') }} as antecedent,
    {{ lookup_labels('top_rules.consequent') }} as consequent,
    top_rules.lift,
    top_rules.confidence,
    top_rules.support_count
from top_rules
left join (select list(item) as items, list(label) as labels from {{ labels }}) as lookup on true
order by top_rules.lift_rank
