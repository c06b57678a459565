-- Input:  rules, a table with rows of NAME_rules; pairs, NAME_pairs.
-- Output: one row per rule in which each antecedent item has a link with each consequent item.
with links as materialized (
    select
        {{ number_group_columns(by, 'pairs') }}unnest([item_a, item_b]) as item,
        unnest([item_b, item_a]) as partner
    from {{ pairs }} as pairs
    where pairs.is_link
),

-- Testing only the first item of each side eliminates most rules, so that few have to be unnested.
candidates as (
    select {{ number_group_columns(by, 'rules') }}rules.rowid as row_id, rules.antecedent, rules.consequent
    from {{ rules }} as rules
    semi join links
        on
            rules.antecedent[1] = links.item and rules.consequent[1] = links.partner
            {% for column in by %}
            and rules.{{ column }} is not distinct from links.group_{{ loop.index0 }}
            {% endfor %}
),

item_pairs as (
    select * exclude (consequent), unnest(consequent) as partner
    from (
        select * exclude (antecedent), len(antecedent) * len(consequent) as pair_count, unnest(antecedent) as item
        from candidates
    )
),

linked as (
    select item_pairs.row_id
    from item_pairs
    semi join links
        on
            item_pairs.item = links.item and item_pairs.partner = links.partner
            and {{ is_same_group('item_pairs', 'links', group_columns) }}
    group by item_pairs.row_id, item_pairs.pair_count
    having count(*) = item_pairs.pair_count
)

select rules.*
from {{ rules }} as rules
semi join linked on rules.rowid = linked.row_id
