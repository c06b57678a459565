-- Input:  items (rank, frequency_rank); recount_prefixes (rank); prefix_items, a range of ranks; width of the hashed pass.
-- Output: one row, with the number of pairs that had an unshared bucket in either pass: the candidates of level 2.
-- A prefix item has frequency_rank extensions. If some of them share buckets, only width / 2 are counted exactly.
select
    coalesce(sum(case
        when frequency_rank <= {{ width }} or rank in (select rank from {{ recount_prefixes }}) then frequency_rank
        else {{ width // 2 }}
    end), 0) as pair_count
from {{ items }}
where rank between {{ prefix_items.start }} and {{ prefix_items.stop - 1 }}
