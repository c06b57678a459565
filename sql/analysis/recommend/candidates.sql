-- Input:  reasons (grp, antecedent, consequent, priority, measures); antecedents; run_items (grp, item, item_id); sort.
-- Output: one row per antecedent and item that it recommends, with the best reason for that pair, unless dominated.
--   global_rank: the rank among all rows, where 1 is best. A basket's best reason for an item is the matching row with
--                the lowest global_rank.
--   position: the rank among the rows of the same antecedent.
-- A row is dominated if its antecedent without one item recommends the same item with a lower global_rank. If {a} => c
-- has rank 1 and {a, b} => c has rank 2, every basket that matches the second row also matches the first.
with reason_items as (
    select reasons.* exclude (consequent), antecedents.itemset_id, unnest(reasons.consequent) as item
    from {{ reasons }} as reasons
    inner join {{ antecedents }} as antecedents
        on reasons.grp = antecedents.grp and reasons.antecedent = antecedents.items
),

best_reasons as (
    select reason_items.* exclude (antecedent)
    from reason_items
    qualify row_number() over (
        partition by reason_items.itemset_id, reason_items.item
        order by {{ order_recommendations('reason_items', sort) }}
    ) = 1
),

ranked as materialized (
    select
        best_reasons.*,
        run_items.item_id,
        (row_number() over (
            order by
                {{ order_recommendations('best_reasons', sort) }},
                best_reasons.item asc, best_reasons.itemset_id asc
        ))::integer as global_rank
    from best_reasons
    inner join {{ run_items }} as run_items on best_reasons.grp = run_items.grp and best_reasons.item = run_items.item
),

subsets as (
    select supersets.itemset_id, antecedents.itemset_id as subset_id
    from (select *, generate_subscripts(items, 1) as removed_index from {{ antecedents }}) as supersets
    inner join {{ antecedents }} as antecedents
        on
            supersets.grp = antecedents.grp
            and supersets.items[:supersets.removed_index - 1] || supersets.items[supersets.removed_index + 1:]
            = antecedents.items
),

dominated as (
    select ranked.global_rank
    from ranked
    inner join subsets on ranked.itemset_id = subsets.itemset_id
    inner join ranked as general
        on {{ pack_pair('subsets.subset_id', 'ranked.item_id') }} = {{ pack_pair('general.itemset_id', 'general.item_id') }}
    where general.global_rank < ranked.global_rank
)

select
    ranked.*,
    (row_number() over (partition by ranked.itemset_id order by ranked.global_rank))::integer as position
from ranked
anti join dominated on ranked.global_rank = dominated.global_rank
