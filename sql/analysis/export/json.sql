-- Input:  rows, any relation; columns, a list of _Column.
-- Output: one row per input row, with infinity and NaN as strings, because JSON has no such numbers.
-- A nested value is split into tokens, in which a JSON string is one token, so that a "NaN" inside a string is
-- unchanged.
select
    {% for column in columns %}
    {% if column.type_category == 'float' %}
    case
        when isfinite({{ column.name }})
            then to_json({{ column.name }})
        else to_json(to_json({{ column.name }})::varchar)
    end as {{ column.name }},
    {% elif column.type_category == 'nested_float' %}
    array_to_string(list_transform(
        regexp_extract_all(to_json({{ column.name }})::varchar, '"(?:[^"\\]|\\.)*"|-?Infinity|NaN|.'),
        lambda token: case when token in ('Infinity', '-Infinity', 'NaN') then '"' || token || '"' else token end
    ), '')::json as {{ column.name }},
    {% else %}
    {{ column.name }},
    {% endif %}
    {% endfor %}
from {{ rows }}
