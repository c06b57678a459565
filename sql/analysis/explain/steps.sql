-- Input:  levels, from `first_level.sql` and `next_level.sql`; itemsets and rules, NAME_itemsets and NAME_rules;
--         group_condition; stored_items, an expression that converts item_texts to the stored type; options; limit.
-- Output: one row per candidate itemset or candidate rule, with its verdict, in textbook order.
-- Each step keeps the `limit` rows of lowest limit_rank. These are its first rows, except that level 1 prefers the
-- items that later levels extend. step_row_count is the number of rows before the limit.
with all_levels as (
    select *, {{ stored_items }} as stored_items from ({{ build_union(levels) }})
),

frequent as (
    select * from all_levels where is_extendable
),

candidate_itemsets as (
    select
        'level ' || len(codes) as step,
        labels as items,
        null::varchar[] as consequent,
        support::bigint as support_count,
        null::bigint as antecedent_count,
        missing_subset,
        case
            when
                verdict = 'frequent'
                and stored_items not in (select items from {{ itemsets }} where {{ group_condition }})
                then 'frequent, not stored'
            else verdict
        end as verdict,
        len(codes) as step_order,
        row_number() over (partition by step_order order by codes) as row_index,
        row_number() over (partition by step_order order by step_order = 1 and not is_extendable, codes) as limit_rank
    from all_levels
),

candidate_rules as (
    select
        'rules' as step,
        antecedents.labels as items,
        consequents.labels as consequent,
        unions.support::bigint as support_count,
        antecedents.support::bigint as antecedent_count,
        null as missing_subset,
        case
            when not {{ meets_threshold('unions.support', 'antecedents.support', options.min_confidence) }}
                then 'not confident'
            when
                [antecedents.stored_items, consequents.stored_items]
                in (select [antecedent, consequent] from {{ rules }} where {{ group_condition }})
                then 'rule'
            else 'confident, not stored'
        end as verdict,
        {{ levels | length + 1 }} as step_order,
        row_number() over (
            order by len(unions.codes), unions.codes, len(consequents.codes), antecedents.codes
        ) as row_index,
        row_index as limit_rank
    from frequent as unions
    inner join frequent as antecedents on list_has_all(unions.codes, antecedents.codes)
    inner join frequent as consequents
        on list_filter(unions.codes, lambda code: not list_contains(antecedents.codes, code)) = consequents.codes
    where {{ options.rules | literal }}
)

select * exclude (step_order, row_index, limit_rank), count(*) over (partition by step) as step_row_count
from (select * from candidate_itemsets union all select * from candidate_rules)
qualify limit_rank <= {{ limit }}
order by step_order, row_index
