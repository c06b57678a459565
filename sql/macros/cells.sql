{#- Trim, normalize and parse the text of a cell. -#}

{#- Trim spaces, tabs, no-break spaces and ideographic spaces from `cell`, and return NULL if nothing remains.
    The test skips `trim` for a cell that needs none. The default `trim` would leave tabs. -#}
{% macro trim_cell(cell) -%}
{% set spaces = [32, 9, 160, 12288] -%}
case
        when {{ cell }} < '!' or {{ cell }} > '~'{% for space in spaces %} or suffix({{ cell }}, chr({{ space }})){% endfor +%}
            then nullif(trim({{ cell }}, chr({{ spaces | join(') || chr(') }})), '')
        else {{ cell }}
    end
{%- endmacro %}

{#- Return the form that all spellings of an item share: lower case and NFC, with no-break spaces and full-width
    characters replaced by ASCII. Text with as many bytes as characters is ASCII, and needs only `lower`. -#}
{% macro normalize_spelling(text) -%}
lower(case when strlen({{ text }}) = length({{ text }}) then {{ text }} else nfc_normalize(translate(
            {{ text }}, chr(160) || chr(12288) || {{ build_character_range(65281, 65374) }}, '  ' || {{ build_character_range(33, 126) }}
        )) end)
{%- endmacro %}

{#- Return a string of the code points from `first` to `last`. -#}
{% macro build_character_range(first, last) -%}
array_to_string(list_transform(generate_series({{ first }}, {{ last }}), lambda code_point: chr(code_point::integer)), '')
{%- endmacro %}

{#- Test whether `text` is unchanged by a cast to BIGINT and back: true for '7', false for '007', NULL for 'x'. -#}
{% macro is_integer(text) -%}
try_cast({{ text }} as bigint)::varchar = {{ text }}
{%- endmacro %}

{#- Return the finite number in `cell`, which can have a decimal comma, or NULL. -#}
{% macro parse_number(cell) -%}
case when isfinite(try_cast(replace({{ cell }}, ',', '.') as double)) then try_cast(replace({{ cell }}, ',', '.') as double) end
{%- endmacro %}

{#- Return the boolean value of a one-hot `cell`, or NULL if it is invalid. A number is true if it is positive. -#}
{% macro parse_indicator(cell, false_values, true_values) -%}
case
        when {{ cell }} is null or {{ cell }} = '0' or {{ cell }} = 'false' then false
        when {{ cell }} = '1' or {{ cell }} = 'true' then true
        when list_contains({{ false_values }}, lower(trim({{ cell }}))) then false
        when list_contains({{ true_values }}, lower(trim({{ cell }}))) then true
        else try_cast(replace({{ cell }}, ',', '.') as double) > 0
    end
{%- endmacro %}

{#- Return the label of the bin of the number in `cell`, or NULL if it is no number. -#}
{% macro label_bin(cell, points, labels) -%}
case
        {% for point in points %}
        when {{ parse_number(cell) }} < {{ point | literal }} then {{ labels[loop.index0] | literal }}
        {% endfor %}
        when {{ parse_number(cell) }} is not null then {{ labels[-1] | literal }}
    end
{%- endmacro %}
