-- Input:  rows (item); target, the table to append to, or none.
-- Output: one row per `spelling` that is merged into another, the `item`.
-- Of the spellings with the same normalized form, the item is the one in `target`, or else the most frequent.
with spelling_counts as (
    select item as spelling, count(*) as row_count, true as is_new
    from {{ rows }}
    group by item
    {% if target %}
    union all
    select distinct item::varchar as spelling, 0 as row_count, false as is_new
    from {{ target }}
    {% endif %}
)

select
    spelling,
    first_value(spelling) over (
        partition by {{ normalize_spelling('spelling') }}
        order by is_new asc, row_count desc, spelling asc
    ) as item
from spelling_counts
qualify is_new and spelling != item
