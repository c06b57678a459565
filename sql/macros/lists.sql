{#- Parse a list literal in a cell, as Python, NumPy, R, JSON or Postgres prints it. -#}

{#- Split `cell` into tokens, which keep their quotes. A cell that does not match the list `pattern` is one token.
    NumPy separates tokens with spaces only: ['a' 'b' nan] has three, and [green tea] has one. -#}
{% macro split_list(cell, pattern) -%}
{% set quoted = "(?:[ub]|np\\.str_\\()?(?:''(?:[^''\\\\]|\\\\.)*''|\"(?:[^\"\\\\]|\\\\.)*\")\\)?" -%}
list_transform([regexp_replace({{ cell }}, {{ pattern }}, '\1\2\3')], lambda list_body: case
            when list_body = {{ cell }} then [list_body]
            when regexp_full_match(list_body, '(?s)\s*(({{ quoted }}|nan|None|\.\.\.|-?[\d.]+)(\s+|$))*')
                then regexp_extract_all(list_body, '(?s){{ quoted }}|\S+')
            else list_transform(
                regexp_extract_all(list_body, '(?s){{ quoted }}[\s\pZ]*(,|$)|[^,\s\pZ][^,]*'),
                lambda token: regexp_replace(token, '[\s\pZ]*,?$', '')
            )
        end)[1]
{%- endmacro %}

{#- Test whether `token` shows that the list is truncated (...) or nested, or has an unclosed quote. -#}
{% macro is_invalid_token(token) -%}
regexp_full_match({{ token }}, '(?s)\.\.\.|(c\(|[\[{]).*|''(.*[^''])?|"(.*[^"])?')
{%- endmacro %}

{#- Return the item in `token`, with quotes removed and escapes decoded. An unquoted nan, None, null or NA is NULL. -#}
{% macro unquote_token(token) -%}
case
            when {{ token }} in ('nan', 'NaN', 'None', 'null', 'NULL', 'NA', '<NA>') then null
            when not regexp_full_match({{ token }}, '(?s)([ub]|np\.str_\()?(''.*''|".*")\)?')
                then regexp_replace({{ token }}, '^np\.\w+\((.*)\)$', '\1')
            when not contains({{ token }}, '\') then regexp_extract({{ token }}, '(?s)[''"](.*)[''"]', 1)
            else array_to_string(list_transform(
                regexp_extract_all(
                    regexp_extract({{ token }}, '(?s)[''"](.*)[''"]', 1),
                    '(?s)(\\u[[:xdigit:]]{4})+|\\x[[:xdigit:]]{2}|\\.|[^\\]+'
                ),
                lambda segment: case
                    when segment[1] != '\' then segment
                    else coalesce(try(('"' || replace(segment, '\x', '\u00') || '"')::json ->> '$'), segment[2:])
                end
            ), '')
        end
{%- endmacro %}
