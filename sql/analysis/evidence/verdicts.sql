-- Input:  batch, a TidsetBatch for the rows of `itemsets.sql`; columns, the basket columns to keep; is_rule.
-- Output: one row per transaction that contains the antecedent, with its verdict.
-- A transaction supports a rule if it has two matches: the antecedent and the whole rule. An itemset needs one match.
with verdicts as (
    select tid, case when count(*) = {{ 2 if is_rule else 1 }} then 'supports' else 'contradicts' end as verdict
    from {{ batch.matches }}
    group by tid
)

select {{ list_columns(columns, 'baskets') }}verdicts.verdict, list_sort(baskets.item_ids) as item_ids
from verdicts
inner join {{ batch.baskets }} as baskets on verdicts.tid = baskets.tid
