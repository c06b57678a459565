-- Input:  stored_table (NAME_related); lists (reporting/related_lists); groups (reporting/groups); by, the group columns;
--         max_lists; first_round_length; max_entries; max_items.
-- Output: one row per row of NAME_related that the report includes, with the support counts of both items.
-- The first round takes first_round_length entries of each list, and each later round takes one more. The result is the
-- longest prefix of that order with at most max_entries entries and max_items distinct items. For example, with a
-- first_round_length of 2, the lists [a, b, c] and [x, y, z] give the order a, b, x, y, c, z.
with entries as materialized (
    select
        lists.group_index,
        related.item,
        related.label,
        lists.support_count,
        related.related_item,
        related.related_label,
        round(related.confidence * report_groups.transactions / related.lift)::bigint as related_support_count,
        related.pair_count,
        row_number() over (
            order by greatest(related.rank, {{ first_round_length }}), lists.list_rank, related.rank
        ) as entry_rank
    from {{ stored_table }} as related
    inner join {{ groups }} as report_groups on {{ is_same_group('related', 'report_groups', by) }}
    inner join {{ lists }} as lists on report_groups._apriori_group = lists.group_index and related.item = lists.item
    where lists.list_rank <= {{ max_lists }}
    qualify entry_rank <= {{ max_entries }}
),

first_excess_item as (
    select min(entry_rank) as entry_rank
    from (select group_index, entry_rank, unnest([item, related_item]) as item from entries)
    group by group_index, item
    order by min(entry_rank)
    limit 1 offset {{ max_items }}
)

select entries.* from entries
anti join first_excess_item on entries.entry_rank >= first_excess_item.entry_rank
