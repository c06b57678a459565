-- Input:  tables, the long rows of each file.
-- Output: one row per item of a transaction, not yet cleaned. A column that a file lacks is NULL.
{% for table in tables %}
select * from {{ table }}
{{ 'union all by name' if not loop.last }}
{% endfor %}
