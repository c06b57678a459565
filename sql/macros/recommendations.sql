{#- Sort keys for recommendations, best first: `priority` (rule, pair, popular item), then the measures, led by `sort`. -#}
{% macro order_recommendations(table, sort) -%}
{{ table }}.priority asc
{%- for measure in [sort, 'lift' if sort == 'confidence' else 'confidence', 'support'] -%}
, {{ table }}.{{ measure }} desc
{%- endfor %}
{%- endmacro %}
