-- Input:  previous_level (codes, item_texts, labels, is_extendable); conflicts (item, other_item, flag).
-- Output: one row per candidate: the union of two frequent itemsets that differ only in their last item.
--   conflicting_option: --across or --taxonomy, if that option forbids two of the candidate's items in one itemset.
--   missing_subset: otherwise, the labels of a subset that is not frequent, for which the candidate is pruned.
with frequent as (
    select * from {{ previous_level }} where is_extendable
),

joined as (
    select
        list_append(earlier.codes, later.codes[-1]) as codes,
        list_append(earlier.item_texts, later.item_texts[-1]) as item_texts,
        list_append(earlier.labels, later.labels[-1]) as labels
    from frequent as earlier
    inner join frequent as later on earlier.codes[:-2] = later.codes[:-2] and earlier.codes[-1] < later.codes[-1]
),

infrequent_subsets as (
    select codes, list_position(codes, max(omitted_code)) as omitted_index
    from (select codes, unnest(codes) as omitted_code from joined) as subsets
    where list_filter(codes, lambda code: code != omitted_code) not in (select frequent.codes from frequent)
    group by codes
),

conflicting as (
    select joined.codes, max(conflicts.flag) as flag
    from joined
    inner join {{ conflicts }} as conflicts on list_has_all(joined.item_texts, [conflicts.item, conflicts.other_item])
    group by joined.codes
)

select
    joined.*,
    conflicting.flag as conflicting_option,
    case
        when conflicting.flag is null and infrequent_subsets.omitted_index is not null
            then joined.labels[:infrequent_subsets.omitted_index - 1]
            || joined.labels[infrequent_subsets.omitted_index + 1:]
    end as missing_subset
from joined
left join infrequent_subsets on joined.codes = infrequent_subsets.codes
left join conflicting on joined.codes = conflicting.codes
