-- Input:  itemsets (support, codes, perfect_count), closed or maximal; items (code, support); min_confidence.
-- Output: one row; rule_count is a lower bound on the number of confident rules.
-- If the rule with only the rarest item as antecedent is confident, so is every rule whose antecedent contains that
-- item. Otherwise, count the rules whose consequent has only perfect extensions: their confidence is 1.
with itemset_items as (
    select rowid as itemset_id, support, len(codes) as size, perfect_count, unnest(codes) as code from {{ itemsets }}
),

itemsets as (
    select
        itemset_items.itemset_id,
        itemset_items.support,
        itemset_items.size,
        itemset_items.perfect_count,
        min(items.support) as min_item_support
    from itemset_items
    inner join {{ items }} as items on itemset_items.code = items.code
    group by all
)

select
    coalesce(sum(pow(2, least(
        case
            when {{ meets_threshold('support', 'min_item_support', min_confidence) }}
                then size - 1
            else perfect_count
        end,
        100
    )) - 1), 0) as rule_count
from itemsets
