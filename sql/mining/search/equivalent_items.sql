-- Input:  items (rank, code, support, category), the frequent ones; ancestor_pairs (first_rank, second_rank).
-- Output: one row per set of two or more interchangeable items, with their sorted codes.
-- Items that exclude each other and the same other items are ancestors of one another. If they also have the same
-- support, they are in the same transactions.
with relatives as (
    select rank, list_sort(list_append(list(relative), rank)) as excluded_ranks
    from (
        select unnest([first_rank, second_rank]) as rank, unnest([second_rank, first_rank]) as relative
        from {{ ancestor_pairs }}
    )
    group by rank
)

select list_sort(list(items.code)) as codes
from {{ items }} as items
inner join relatives on items.rank = relatives.rank
group by relatives.excluded_ranks, items.support, items.category
having count(*) > 1
