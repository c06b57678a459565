-- Input:  tables, a list of (an `apriori_runs` table, the schema prefix for its run names); has_comparison.
-- Output: one row per run, most recent first. The empty first branch defines the columns when there is no table.
select
    ''::varchar as name,
    ''::varchar as source,
    0::bigint as transactions,
    0::bigint as itemsets,
    0::bigint as rules,
    0::double as seconds,
    null::timestamp as finished_at,
    ''::varchar as options,
    0 as format_version{{ ", '' as kind" if has_comparison }}
where false
{% for table, prefix in tables %}
union all
select
    {{ prefix }} || name as name,
    source,
    transactions,
    itemsets,
    rules,
    seconds,
    finished_at,
    options::varchar as options,
    format_version{{ ',' if has_comparison }}
    {% if has_comparison %}
    case when json_exists(origin, '$.comparison') then 'comparison' else 'run' end as kind
    {% endif %}
from {{ table }}
{% endfor %}
order by finished_at desc, name asc
