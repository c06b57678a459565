-- Input:  verdicts, from `verdicts.sql`; items (item_id, item, label), whose ids are 1..n and so index the dictionary
--         lists; ancestors, given only with a taxonomy; column_names, pairs of working and user column names;
--         verdict_filter.
-- Output: one row per transaction, under the user's column names, with its verdict and its items without their
--         ancestors.
with dictionary as (
    select
        list(item order by item_id) as items,
        {% if ancestors %}
        list(item in (select ancestor from {{ ancestors }}) order by item_id) as is_ancestor,
        {% endif %}
        list(label order by item_id) as labels
    from {{ items }}
)

{% set source_item_ids = 'list_filter(verdicts.item_ids, lambda id: not dictionary.is_ancestor[id])'
    if ancestors else 'verdicts.item_ids' %}
select
    {% for column, name in column_names %}
    verdicts.{{ column }} as {{ name | identifier }},
    {% endfor %}
    verdicts.verdict,
    {% for list_name in (['items', 'labels'] if has_labels else ['items']) %}
    list_select(dictionary.{{ list_name }}, {{ source_item_ids }}) as {{ list_name }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ verdicts }} as verdicts
left join dictionary on true
{% if verdict_filter %}
where verdicts.verdict = {{ verdict_filter | literal }}
{% endif %}
order by verdicts.verdict desc{% for column, _ in column_names %}, verdicts.{{ column }} asc{% endfor +%}
