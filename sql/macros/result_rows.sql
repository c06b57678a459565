{#- Expressions on the rows of a run's result tables. `by` is the list of the user's quoted group columns. -#}

{#- Select the group columns as the working columns group_0, group_1, ..., each followed by a comma. -#}
{% macro number_group_columns(by, table) -%}
{% for column in by %}{{ table }}.{{ column }} as group_{{ loop.index0 }}, {% endfor %}
{%- endmacro %}

{#- The values of the group columns, as a varchar list. -#}
{% macro list_group_values(by, table) -%}
[{% for column in by %}{{ table }}.{{ column }}::varchar{{ ', ' if not loop.last }}{% endfor %}]::varchar[]
{%- endmacro %}

{#- The labels of the list `items`. The query must join `lookup`: one row with the parallel lists `items` and `labels`.
    Each item takes a linear search, so use this for a few rows only. -#}
{% macro lookup_labels(items) -%}
list_transform({{ items }}, lambda member: lookup.labels[list_position(lookup.items, member)])
{%- endmacro %}

{#- Cast `value`, of the SQL type `type`, to text that does not depend on the session's time zone. -#}
{% macro format_stable_text(value, type) -%}
{{ "timezone('UTC', " ~ value ~ ')' if type == 'TIMESTAMP WITH TIME ZONE' else value }}::varchar
{%- endmacro %}

{#- The columns that --customer and --value add to `table`, pairs or bundles. Each is preceded by a comma. -#}
{% macro select_totals(table, options) -%}
{% if options.customer %},
    {{ table }}.customer_count,
    {{ table }}.top_customer_count / {{ table }}.support as top_customer_share
{%- endif %}
{% if options.value %},
    {{ table }}.utility as value
{%- endif %}
{%- endmacro %}
