-- Input:  groups; thresholds (grp, min_count); by. With --by, the stored tables itemsets and rules; without it, their
--         row counts itemset_count and rule_count.
-- Output: NAME_groups, one row per group.
select
    {{ name_group_columns(by, 'grps') }}grps.transactions,
    thresholds.min_count,
    {{ 'coalesce(itemset_counts.row_count, 0)' if by else itemset_count ~ '::bigint' }} as itemsets,
    {{ 'coalesce(rule_counts.row_count, 0)' if by else rule_count ~ '::bigint' }} as rules
from {{ groups }} as grps
inner join {{ thresholds }} as thresholds on grps.grp = thresholds.grp
{% for name, table in [('itemset_counts', itemsets), ('rule_counts', rules)] if by %}
left join (select {{ list_columns(by) }}count(*) as row_count from {{ table }} group by all) as {{ name }} (
    {% for column in by %}group_{{ loop.index0 }}, {% endfor %}row_count
) on {% for column in by %}{{ is_same_group('grps', name, ['group_' ~ loop.index0]) }}{{ ' and ' if not loop.last }}{% endfor +%}
{% endfor %}
order by grps.grp
