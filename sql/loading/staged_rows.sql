-- Input:  long_rows; key_columns, item_column and passthrough_columns (Column objects); verified_columns, those whose
--         type a cell outside the sample could change.
-- Output: one row per input row, trimmed and cast: transaction_id, item, then the passthrough columns.
-- With verified_columns, a last column lists the cells that may not fit their types. It is NULL if there are none.
-- For two integer columns, the rows ('1', '2'), ('007', '2'), ('1', 'x') give NULL, ['007', NULL], [NULL, 'x'].
select
    {{ build_transaction_id(key_columns) }} as transaction_id,
    typed_item as item,
    {% for column in passthrough_columns %}
    typed_{{ column.alias }} as {{ column.quoted_name }},
    {% endfor %}
{% if verified_columns %}
    case
        when {% for column in verified_columns %}{{ ' or ' if not loop.first }}unverified_{{ column.alias }} is not null{% endfor +%}
            then [{% for column in verified_columns %}unverified_{{ column.alias }}, {% endfor %}]
    end as _apriori_unverified_cells
{% endif %}
from (
    select
        *,
        {% for column in verified_columns %}
        {{ select_unverified_cell(column) }} as unverified_{{ column.alias }},
        {% endfor %}
    from (
        select
            *,
            {% for column in key_columns + [item_column] + passthrough_columns %}
            {{ cast_column(column) }} as typed_{{ column.alias }},
            {% endfor %}
        from {{ long_rows }}
    )
)
