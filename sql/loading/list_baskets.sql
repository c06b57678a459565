-- Input:  data_rows (cells), where a cell is one item or several; plan (item_separator, has_quantities, padding);
--         has_list_type, is_padding_inferred, cleans_values, list_pattern, quantity_pattern.
-- Output: one row per input row: (key_N, passthrough_N, items, invalid_position, invalid_cell).
-- A cell is invalid if it is a malformed list, or inferred padding that precedes an item.
with split_cells as (
    select
        *,
        {% if has_list_type %}
        flatten(list_transform(cells, lambda cell: cell[:])) as parts,
        {% elif plan.item_separator == 'list' %}
        list_transform(cells, lambda cell: {{ split_list('trim(cell)', list_pattern | literal) }}) as tokens,
        list_transform(flatten(tokens), lambda token: {{ unquote_token('token') }}) as parts,
        {% elif plan.item_separator %}
        flatten(list_transform(cells, lambda cell: string_split(cell, {{ plan.item_separator | literal }}))) as raw_parts,
        {% if plan.has_quantities %}
        list_transform(raw_parts, lambda part: regexp_replace(part, {{ quantity_pattern | literal }}, '\1\2')) as parts,
        {% else %}
        raw_parts as parts,
        {% endif %}
        {% else %}
        cells as parts,
        {% endif %}
    from {{ data_rows }}
)

select
    columns('^(key|passthrough)_\d+$'),
    list_filter(parts, lambda item: (
        item is not null
        {% if cleans_values %}
        and trim(item::varchar) not in ('', {{ (plan.padding or '') | literal }})
        {% endif %}
    )) as items,
    {% if plan.item_separator == 'list' and not has_list_type %}
    list_position(
        list_transform(tokens, lambda cell_tokens: len(list_filter(cell_tokens, lambda token: {{ is_invalid_token('token') }})) > 0), true
    ) as invalid_position,
    {% elif is_padding_inferred %}
    case when list_position(parts, {{ plan.padding | literal }}) <= len(items) then list_position(parts, {{ plan.padding | literal }}) end
        as invalid_position,
    {% else %}
    null::integer as invalid_position,
    {% endif %}
    cells[invalid_position]::varchar as invalid_cell
from split_cells
