{#- Small expressions that several statements share. Every template can call the macros in this directory. -#}

{#- Each column followed by a comma, to start a column list: `t.a, t.b, `. -#}
{% macro list_columns(columns, table='') -%}
{% for column in columns %}{{ table ~ '.' if table }}{{ column }}, {% endfor %}
{%- endmacro %}

{#- Select the working columns group_0, group_1, ... under the names in `by`, each followed by a comma. -#}
{% macro name_group_columns(by, table) -%}
{% for column in by %}{{ table }}.group_{{ loop.index0 }} as {{ column }}, {% endfor %}
{%- endmacro %}

{#- A join condition on the group columns, in which NULL equals NULL. It is `true` if there are none. -#}
{% macro is_same_group(left_table, right_table, columns) -%}
{% for column in columns -%}
{{ left_table }}.{{ column }} is not distinct from {{ right_table }}.{{ column }}{{ ' and ' if not loop.last }}
{%- else %}true{% endfor %}
{%- endmacro %}

{% macro build_union(tables) -%}
{% for table in tables %}select * from {{ table }}{{ ' union all ' if not loop.last }}{% endfor %}
{%- endmacro %}

{#- numerator / denominator >= threshold (a Fraction), cross-multiplied as integers so that 4/5 meets 0.8 exactly.
    `product_type` must be wide enough for the products. -#}
{% macro meets_threshold(numerator, denominator, threshold, product_type='hugeint') -%}
{{ numerator }}::{{ product_type }} * {{ threshold.denominator }} >= {{ denominator }}::{{ product_type }} * {{ threshold.numerator }}
{%- endmacro %}

{% macro compute_lift(support_count, antecedent_count, consequent_count, transaction_count) -%}
{{ support_count }}::double * {{ transaction_count }} / nullif({{ antecedent_count }}::double * {{ consequent_count }}, 0)
{%- endmacro %}

{% macro meets_min_lift(support_count, antecedent_count, consequent_count, transaction_count, min_lift) -%}
{{ meets_threshold(transaction_count ~ ' * ' ~ support_count, antecedent_count ~ ' * ' ~ consequent_count, min_lift) }}
{%- endmacro %}

{#- Convert a list of item codes to items. The query must join `mining/itemsets/dictionary` as `dictionary`.
    list_select is faster for text items, and list_transform for other types. -#}
{% macro decode_items(codes, is_text) -%}
{% if is_text %}list_select(dictionary.items, {{ codes }})
{%- else %}list_transform({{ codes }}, lambda code: dictionary.items[code]){% endif %}
{%- endmacro %}

{#- Sort a list of codes. min(x, 24) returns the 24 smallest in order, in half the time of `list_sort`. -#}
{% macro sort_codes(codes) -%}
case when len({{ codes }}) <= 24 then list_aggregate({{ codes }}, 'min', 24) else list_sort({{ codes }}) end
{%- endmacro %}
