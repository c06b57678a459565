-- Input:  rows, any relation; columns, a list of _Column; header, the table's first two lines, used as the column name.
-- Output: one row per input row: a line of a Markdown table, with markup escaped and control characters replaced by
--         <br>.
select
    '| ' || concat_ws(
        ' | ',
        {% for column in columns %}
        {% if column.type_category in ('float', 'plain') %}
        coalesce({{ column.name }}::varchar, ''){{ ',' if not loop.last }}
        {% else %}
        regexp_replace(regexp_replace(
            {% if column.is_list %}
            coalesce(array_to_string(list_transform(
                {{ column.name }}::varchar[],
                lambda item: case when contains(item, ',') then to_json(item)::varchar else item end
            ), ', '), ''),
            {% else %}
            coalesce({{ column.name }}::varchar, ''),
            {% endif %}
            '[\\`*_\[\]<>|&~$]', '\\\0', 'g'
        ), '\r\n|[\x00-\x1f]', '<br>', 'g'){{ ',' if not loop.last }}
        {% endif %}
        {% endfor %}
    ) || ' |' as {{ header | identifier }}
from {{ rows }}
