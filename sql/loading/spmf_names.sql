-- Input:  long_rows, whose items are numbers; lines (content) of the SPMF file, including @ITEM=number=name.
-- Output: one row per row of long_rows, in order, with each item replaced by its name if it has one.
with item_names as (
    select
        split_part(content, '=', 2) as number,
        any_value(regexp_replace(content, '^@ITEM=[^=]*=', '')) as name
    from {{ lines }}
    where starts_with(content, '@ITEM=')
    group by all
)

select long_rows.* exclude (row_position) replace (coalesce(nullif(trim(item_names.name), ''), long_rows.item) as item)
from (select row_number() over () as row_position, * from {{ long_rows }}) as long_rows
left join item_names on long_rows.item = item_names.number
order by long_rows.row_position
