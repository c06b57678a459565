-- Input:  parsed_rows (c0, c1, ..., cells); plan; passthrough_aliases by column index; first_id for generated ids;
--         item_positions (1-based); float_indexes; is_text; casts_to_text.
-- Output: one row per input row: key_N, passthrough_N, `cells` (the item cells) and `cell` (the item in the long layout).
{# pandas saves an integer column with missing values as floats, so convert 7.0 to '7' and NaN to NULL. #}
{% macro format_id(index) -%}
{% if index in float_indexes %}nullif(regexp_replace(c{{ index }}::varchar, '\.0$', ''), 'nan'){% else %}c{{ index }}{% endif %}
{%- endmacro %}
select
    {% for index in plan.key_indexes %}
    {{ format_id(index) }} as key_{{ loop.index0 }},
    {% else %}
    {{ first_id - 1 }} + row_number() over () as key_0,
    {% endfor %}
    {% for index, alias in passthrough_aliases.items() %}
    c{{ index }} as {{ alias }},
    {% endfor %}
    {% if plan.layout == 'long' or not is_text %}
    [{% for index in plan.all_item_indexes %}{{ format_id(index) }}{{ '::varchar' if casts_to_text }}, {% endfor %}] as cells,
    {{ format_id(plan.item_indexes[0]) }} as cell
    {% else %}
    list_transform(
        {{ 'cells[' ~ item_positions[0] ~ ':]' if plan.is_open_ended else 'list_select(cells, ' ~ item_positions | literal ~ ')' }},
        lambda cell: {{ 'cell' if plan.layout == 'onehot' else trim_cell('cell') }}
    ) as cells,
    null as cell
    {% endif %}
from {{ parsed_rows }}
