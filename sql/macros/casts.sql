{#- Convert a text column to its inferred type. `column` is a Column of loading/columns.py. No macro raises an error for
    a cell that does not fit, because that would abort the caller's transaction. -#}

{% macro trim_column(column) -%}
{{ trim_cell(column.alias) if column.needs_trimming else column.alias }}
{%- endmacro %}

{% macro parse_column_timestamp(column) -%}
{% if column.likely_date_formats -%}
coalesce(
        case when {{ has_likely_date_format(column) }} then try_strptime({{ column.alias }}, {{ column.likely_date_formats }}) end,
        {{ parse_timestamp(trim_column(column), column.date_order) }}
    )
{%- else -%}
{{ parse_timestamp(trim_column(column), column.date_order) }}
{%- endif %}
{%- endmacro %}

{#- %Y also accepts a two-digit year, which it reads as a year of the first century. -#}
{% macro has_likely_date_format(column) -%}
try_strptime({{ column.alias }}, {{ column.likely_date_formats }}) >= date '1000-01-01'
{%- endmacro %}

{% macro cast_column(column) -%}
{% if column.type == 'DOUBLE' and column.has_decimal_comma -%}
try_cast(replace({{ trim_column(column) }}, ',', '.') as double)
{%- elif column.date_order and column.type != 'VARCHAR' -%}
try_cast({{ parse_column_timestamp(column) }} as {{ column.type }})
{%- else -%}
try_cast({{ trim_column(column) }} as {{ column.type }})
{%- endif %}
{%- endmacro %}

{% macro format_key_part(column) -%}
{% if column.date_order -%}
coalesce(regexp_replace(
    strftime({{ parse_column_timestamp(column) }}, '{{ column.key_date_format }} %H:%M:%S.%f'),
    '( 00:00:00)?\.0+$', ''
), {{ trim_column(column) }})
{%- else -%}
{{ trim_column(column) }}::varchar
{%- endif %}
{%- endmacro %}

{#- Return the transaction id. A compound key is joined with '|', which is escaped inside its parts.
    A single key needs the column typed_key_0 of staged_rows.sql. -#}
{% macro build_transaction_id(key_columns) -%}
{% if key_columns | length > 1 -%}
{% for column in key_columns -%}
{{ " || '|' || " if not loop.first }}replace(replace({{ format_key_part(column) }}, '\', '\\'), '|', '\|')
{%- endfor %}
{%- elif key_columns[0].date_order -%}
{{ format_key_part(key_columns[0]) }}
{%- else -%}
typed_key_0
{%- endif %}
{%- endmacro %}

{#- Return the cell, or NULL if a cheap test shows that it has a type that is already in `column.value_types`.
    The test of a BIGINT column reuses its cast value, typed_ALIAS of staged_rows.sql. -#}
{% macro select_unverified_cell(column) -%}
{% set cell = column.alias -%}
{% set type_tests %}
        {% if column.has_types('DECIMAL') %}
        when {{ is_decimal(cell) }} then null
        {% endif %}
        {% if column.has_types('INTEGER') %}
        when {{ 'typed_' ~ cell ~ '::varchar = ' ~ cell if column.type == 'BIGINT' else is_integer(cell) }} then null
        {% endif %}
        {% if column.has_types('DECIMAL_COMMA') %}
        when {{ is_comma_decimal(cell) }} then null
        {% endif %}
        {% if column.has_types('BOOLEAN') %}
        when lower({{ cell }}) in ('true', 'false') then null
        {% endif %}
        {% if column.has_types('TIME') %}
        when {{ is_iso_value(cell, 'time') }} then null
        {% endif %}
        {% if column.has_types('DATE', 'DATE_WITH_TIME') %}
        when {{ is_iso_value(cell, 'timestamp') }} then null
        when {{ is_iso_value('replace(' ~ cell ~ ", 'T', ' ')", 'timestamp') }} then null
        {% endif %}
        {% if column.has_types('DATE') %}
        when {{ is_iso_value(cell, 'date') }} then null
        {% endif %}
        {% if column.likely_date_formats and column.has_types('AMBIGUOUS_ORDER', 'DAY_FIRST' if column.date_order == 'dmy' else 'MONTH_FIRST') %}
        when {{ has_likely_date_format(column) }} then null
        {% endif %}
{% endset %}
{% if type_tests | trim -%}
case
        when {{ cell }} is null then null
        {{ type_tests | trim }}
        else {{ cell }}
    end
{%- else -%}
{{ cell }}
{%- endif %}
{%- endmacro %}

{#- Return the value of the stored `column` within which ids may restart. For a timestamp, that is its day. -#}
{% macro get_scope_value(column) -%}
{% if column.type.startswith('TIMESTAMP') -%}
try_cast({{ column.quoted_name }} as date)
{%- elif column.has_timestamps -%}
regexp_replace({{ column.quoted_name }}::varchar, '[ T]\d+:.*', '')
{%- else -%}
try_cast({{ column.quoted_name }} as {{ column.type }})
{%- endif %}
{%- endmacro %}
