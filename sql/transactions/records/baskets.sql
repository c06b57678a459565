-- Input:  rows, a TransactionRows whose table is from `cells.sql`; prefixes, one for each cell; item_dictionary.
-- Output: one row per record, with the columns of `transactions/baskets.sql`. All records are in one length bucket.
select
    0 as grp,
    {% for attribute in rows.mapping.transaction_attributes %}
    records.{{ attribute }},
    null::boolean as {{ attribute }}_conflict,
    {% endfor %}
    list_filter(
        [{% for _ in prefixes %}items_{{ loop.index0 }}.item_id{{ ', ' if not loop.last }}{% endfor %}], lambda id: id is not null
    ) as item_ids,
    len(item_ids)::integer as size,
    0::utinyint as length_bucket
from {{ rows.table }} as records
{% for prefix in prefixes %}
left join (
    select item_id::{{ choose_rank_type(item_dictionary.row_count) }} as item_id, substr(item, length({{ prefix | literal }}) + 1) as cell
    from {{ item_dictionary }}
    where starts_with(item, {{ prefix | literal }})
) as items_{{ loop.index0 }} on records.cell_{{ loop.index0 }} = items_{{ loop.index0 }}.cell
{% endfor %}
