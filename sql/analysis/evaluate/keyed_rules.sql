-- Input:  rules, with rule_id; group_ids (grp, group_0, ...); seed, for the hash keys.
-- Output: one row per rule, with `grp` and the hash keys of its antecedent, its consequent and their union.
with rules as (
    select
        {{ number_group_columns(by, 'rules') }}rules.rule_id,
        rules.support_count,
        rules.antecedent_count,
        {{ hash_itemset('rules.antecedent', seed) }} as antecedent_key,
        {{ hash_itemset('rules.consequent', seed) }} as consequent_key
    from {{ rules }} as rules
)

select
    rules.*{{ ' exclude (' ~ group_columns | join(', ') ~ ')' if group_columns }},
    grps.grp,
    xor(rules.antecedent_key, rules.consequent_key) as itemset_key
from rules
inner join {{ group_ids }} as grps on {{ is_same_group('rules', 'grps', group_columns) }}
