-- Input:  rows, a TransactionRows; item_dictionary (value, grp, item_id, is_source_item); with_ids, whether to keep the key,
--         group and passthrough columns; has_ancestors; has_null_items.
-- Output: one row per transaction. `item_ids` lists its distinct items, and `size` counts its rows that have an item.
-- Each size under 8 has its own length bucket. From 8 on, each doubling has two: 8-11, 12-15, 16-22, 23-31 and so on.
-- For each transaction attribute, ATTRIBUTE_conflict is NULL, or else has the transaction's id and two of its values.
{% set item_id = 'dictionary.item_id' ~ ('::smallint' if 0 < item_dictionary.row_count < 32768 else '') %}
{% set id_text = "concat_ws(', ', src." ~ rows.key_columns | join(', src.') ~ ')' %}
with aggregated as (
    select
        {{ list_columns(rows.key_columns + rows.group_columns, 'src') if with_ids }}{{ 'dictionary.grp' if rows.group_columns else '0 as grp' }},
        {% for column in rows.passthrough_columns if with_ids %}
        any_value(src.{{ column }}) as {{ column }},
        {% endfor %}
        {% for column in rows.mapping.transaction_attributes %}
        min(src.{{ column }}) as {{ column }},
        case
            when min(src.{{ column }}) != max(src.{{ column }})
                then [{{ id_text }}, min(src.{{ column }})::varchar, max(src.{{ column }})::varchar]
        end as {{ column }}_conflict,
        {% endfor %}
        {% if rows.has_utility %}
        list(struct_pack(item_id := {{ item_id }}, utility := src.utility{{ ', value := src.item' if has_ancestors }})) as utilities,
        {% else %}
        list({{ item_id }}) as ids,
        {% endif %}
        {{ 'count(src.item) filter (where dictionary.is_source_item)' if has_ancestors else 'count(src.item)' if rows.has_utility else 'list_count(ids)' if has_null_items else 'len(ids)' }} as size{{ ',' if rows.max_anonymous_size }}
        {% if rows.max_anonymous_size %}
        case when size > {{ rows.max_anonymous_size }} then {{ id_text }} end as long_transaction_id
        {% endif %}
    from {{ rows.table }} as src
    inner join {{ item_dictionary }} as dictionary
        on src.item {{ 'is not distinct from' if has_null_items else '=' }} dictionary.value
        and {{ is_same_group('src', 'dictionary', rows.group_columns) }}
    where src.{{ rows.key_columns | join(' is not null and src.') }} is not null
    group by {{ list_columns(rows.group_columns, 'src') }}{{ 'dictionary.grp, ' if rows.group_columns }}src.{{ rows.key_columns | join(', src.') }}
)

select
    * exclude (ids, size),
    size::integer as size,
    (case when size < 8 then size else 8 + floor(log2(size * size + 0.5)) end)::utinyint as length_bucket,
    -- On a short list, keeping the first occurrence of each id is several times faster than `list_distinct`.
    case
        when len(ids) > 300
            then list_distinct(ids)
        else list_filter(ids, lambda id, item_index: list_position(ids, id) = item_index{{ ' and id is not null' if has_null_items }})
    end as item_ids
from {{ '(select *, list_transform(utilities, lambda entry: entry.item_id) as ids from aggregated)' if rows.has_utility else 'aggregated' }}
