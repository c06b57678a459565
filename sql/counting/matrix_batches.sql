-- Input:  items (rank, frequency_rank, support, transactions); optional recount_prefixes (rank, prefix_index);
--         prefix_indexes, the range of matrix rows to count; pair_count, their pair occurrences; max_buckets;
--         min_pairs_per_bucket.
-- Output: one row per batch of consecutive matrix rows, with its half-open range, the width that its first prefix item
--         needs, and its estimated pair occurrences.
-- The occurrences are divided among the prefix items as if items were independent. In an array, a prefix item takes
-- one bucket per extension, of which it has frequency_rank. In a hash table it takes at most one per occurrence.
with estimates as (
    select
        rank,
        frequency_rank,
        support * sum(support) over (partition by grp order by frequency_rank) / transactions as estimate
    from {{ items }}
),

prefixes as (
    select
        {{ 'recount_prefixes.prefix_index' if recount_prefixes else 'estimates.rank' }} as prefix_index,
        estimates.frequency_rank,
        {{ pair_count }} * estimates.estimate / sum(estimates.estimate) over () as pair_count
    from estimates
    {% if recount_prefixes %}
    inner join {{ recount_prefixes }} as recount_prefixes on estimates.rank = recount_prefixes.rank
    {% else %}
    where estimates.rank >= {{ prefix_indexes.start }} and estimates.rank < {{ prefix_indexes.stop }}
    {% endif %}
),

numbered as (
    select
        *,
        sum(case
            when pair_count >= frequency_rank * {{ min_pairs_per_bucket }} / 2 then frequency_rank
            else least(frequency_rank, ceil(pair_count))::bigint
        end) over (order by prefix_index) // {{ max_buckets }} as batch_index
    from prefixes
)

select
    min(prefix_index) as start_index,
    max(prefix_index) + 1 as stop_index,
    max(frequency_rank) + 1 as width,
    sum(pair_count) as pair_count
from numbered
group by batch_index
order by batch_index
