{#- The terms of a hypergeometric probability, for Fisher's test. -#}

{#- ln(m!) - m ln(m) + m -#}
{% macro compute_stirling_remainder(m) -%}
case
                    when {{ m }} >= 100 then ln(2 * pi() * {{ m }}) / 2 + (1 - 1 / (30 * {{ m }} * {{ m }})) / (12 * {{ m }})
                    when {{ m }} > 0 then lgamma({{ m }} + 1) - {{ m }} * (ln({{ m }}) - 1)
                    else 0
                end
{%- endmacro %}

{#- ln(observed / expected), computed from their difference when they are close, to preserve precision. -#}
{% macro compute_log_ratio(observed, expected, difference) -%}
case
                    when {{ observed }} = 0 then 0
                    when 2 * abs({{ difference }}) > {{ observed }} then ln({{ observed }} / ({{ expected }}))
                    else 2 * atanh(1 / (2 * {{ observed }} / {{ difference }} - 1))
                end
{%- endmacro %}
