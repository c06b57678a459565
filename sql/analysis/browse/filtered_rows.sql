-- Input:  result_table, a run's rules, itemsets, bundles or pairs; columns; conditions; distinct_on and sort_keys.
-- Output: one row per input row that meets all conditions. With distinct_on, only the first row for each value of it.
select {{ columns | join(', ') }}
from {{ result_table }}
{% for condition in conditions %}
{{ 'where' if loop.first else '    and' }} {{ condition }}
{% endfor %}
{% if distinct_on %}
qualify row_number() over (partition by {{ distinct_on | join(', ') }} order by {{ sort_keys | join(', ') }}) = 1
{% endif %}
