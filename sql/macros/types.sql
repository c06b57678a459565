{#- Infer the type of a cell from its text. -#}

{% macro is_decimal(text) -%}
regexp_full_match({{ text }}, '-?(0|[1-9]\d{0,14})\.\d+(e-\d+)?')
{%- endmacro %}

{% macro is_comma_decimal(text) -%}
regexp_full_match({{ text }}, '-?(0|[1-9]\d{0,14}),\d+')
{%- endmacro %}

{#- Test whether `text` is a valid date, time or timestamp in the fixed-width ISO format. -#}
{% macro is_iso_value(text, type) -%}
strlen({{ text }}) = {{ {'date': 10, 'time': 8, 'timestamp': 19}[type] }} and try_cast({{ text }} as {{ type }})::varchar = {{ text }}
{%- endmacro %}

{#- Parse `text` as a timestamp, or return NULL. `date_order` is dmy or mdy, and affects only dates such as 3/4/2024. -#}
{% macro parse_timestamp(text, date_order) -%}
{% set day_and_month = '%d-%m' if date_order == 'dmy' else '%m-%d' -%}
case
        when strlen({{ text }}) = 10 and {{ text }} like '____-__-__' then try_cast({{ text }} as date)::timestamp
        when strlen({{ text }}) = 19 and {{ text }} like '____-__-__ __:__:__' then try_cast({{ text }} as timestamp)
        when regexp_full_match({{ text }}, '\d{4}-\d\d-\d\d([ T][\d:.]+)?') then try_cast({{ text }} as timestamp)
        else try_strptime(
            regexp_replace(regexp_replace({{ text }}, ',? +\d+:.*', ''), '[-./, ]+', '-', 'g'),
            ['{{ day_and_month }}-%y', '{{ day_and_month }}-%Y', '%Y-%m-%d', '%d-%b-%y', '%d-%b-%Y', '%d-%B-%Y', '%b-%d-%Y', '%B-%d-%Y']
        )::date + try_strptime(
            coalesce(nullif(regexp_extract({{ text }}, ' (\d+:.*)', 1), ''), '0:00'),
            ['%H:%M', '%H:%M:%S', '%I:%M %p', '%I:%M:%S %p']
        )::time
    end
{%- endmacro %}

{#- Return the bitmask of `type_flags` (ValueType in loading/columns.py) for `cell`. Common types that are cheap to test
    come first. The one-element list_transform only binds the trimmed text to a name. -#}
{% macro classify_cell(cell, type_flags) -%}
case
        when {{ cell }} is null then 0
        when {{ is_integer(cell) }} then {{ type_flags.INTEGER }}
        when {{ is_iso_value(cell, 'date') }} then {{ type_flags.DATE }}
        when {{ is_decimal(cell) }} then {{ type_flags.DECIMAL }}
        else list_transform([{{ trim_cell(cell) }}], lambda trimmed: (
            case when trimmed is distinct from {{ cell }} then {{ type_flags.UNTRIMMED }} else 0 end | {{ classify_text('trimmed', type_flags) }}
        ))[1]
    end
{%- endmacro %}

{#- Return the bitmask for trimmed `text`. A date is parsed as both dmy and mdy, and the two results are compared. -#}
{% macro classify_text(text, type_flags) -%}
case
        when {{ text }} is null then 0
        when {{ is_integer(text) }} then {{ type_flags.INTEGER }}
        when {{ is_decimal(text) }} then {{ type_flags.DECIMAL }}
        when regexp_full_match({{ text }}, '-?[1-9]\d{0,2},\d{3}') then {{ type_flags.AMBIGUOUS_COMMA }}
        when {{ is_comma_decimal(text) }} then {{ type_flags.DECIMAL_COMMA }}
        when lower({{ text }}) in ('true', 'false') then {{ type_flags.BOOLEAN }}
        when regexp_full_match({{ text }}, '\d\d?:\d\d:\d\d') and try_cast({{ text }} as time) is not null
            then {{ type_flags.TIME }}
        when not regexp_full_match({{ text }}, '(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4}|\d\d?/\d\d?/\d\d'
            || '|\d\d\.\d\d\.\d\d|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4})(,?[ T]+\d+:.*)?')
            then {{ type_flags.TEXT }}
        else case when contains({{ text }}, ':') then {{ type_flags.DATE_WITH_TIME }} else 0 end | (
            list_transform([[{{ parse_timestamp(text, 'dmy') }}, {{ parse_timestamp(text, 'mdy') }}]], lambda parsed: case
                when parsed[1] is null then case when parsed[2] is null then {{ type_flags.TEXT }} else {{ type_flags.MONTH_FIRST }} end
                when parsed[2] is null then {{ type_flags.DAY_FIRST }}
                when parsed[1] != parsed[2] then {{ type_flags.AMBIGUOUS_ORDER }}
                when regexp_matches({{ text }}, '^\d\d?[-./]\d') then {{ type_flags.DAY_EQUALS_MONTH }}
                else {{ type_flags.DATE }}
            end)[1]
        ) | case regexp_extract({{ text }}, '^\d\d?([-./])\d', 1)
            when '-' then {{ type_flags.DASHES }} when '.' then {{ type_flags.DOTS }} when '/' then {{ type_flags.SLASHES }} else 0
        end
    end
{%- endmacro %}
