-- Input:  columns, the (parsed rows, column index) of a numeric column in each file; bin_count.
-- Output: one row per distinct cut point, ascending.
-- Point i is the value for which the fraction of smaller values is closest to i / bin_count.
-- For example, 1 1 1 2 3 with two bins gives the point 2.
with numbers as (
    {% for parsed_rows, index in columns %}
    select {{ parse_number('c' ~ index ~ '::varchar') }} as number from {{ parsed_rows }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
),

ranked as (
    select number, (sum(count(*)) over (order by number) - count(*)) / sum(count(*)) over () as fraction_below
    from numbers
    where number is not null
    group by number
)

select distinct arg_min(ranked.number, (abs(ranked.fraction_below - bins.bin / {{ bin_count }}), ranked.number)) as point  -- noqa: AM01
from ranked
cross join range(1, {{ bin_count }}) as bins (bin)
where ranked.fraction_below > 0
group by bins.bin
order by point
