-- Input:  rules, with rule_id; counts, from `new_counts.sql`; p_values, `confidence_changes.sql` with p_value;
--         group_table, NAME_groups; min_support, min_confidence, min_lift and has_min_count, the run's thresholds.
-- Output: one row per rule, with its old and new measures. This is NAME_evaluation.
-- A minimum count is scaled by the ratio of new to old transactions. The two-sided p-value is twice the one-sided
-- p-value in the direction of the change, capped at 1.
{% set new_counts = [
    'counts.new_support_count', 'counts.new_antecedent_count', 'counts.new_consequent_count', 'counts.new_transactions'
] %}
select
    rules.*,
    counts.new_support_count,
    counts.new_antecedent_count,
    counts.new_consequent_count,
    counts.new_transactions,
    counts.new_support_count / nullif(counts.new_transactions, 0) as new_support,
    counts.new_support_count / nullif(counts.new_antecedent_count, 0) as new_confidence,
    {{ compute_lift(*new_counts) }} as new_lift,
    {% if has_utility %}
    counts.new_value,
    {% endif %}
    counts.new_support_count > 0
    and {{ meets_threshold('counts.new_support_count', 'counts.new_transactions', min_support) }}
    {% if has_min_count %}
    and counts.new_support_count::hugeint * grps.transactions >= counts.new_transactions::hugeint * grps.min_count
    {% endif %}
    {% if min_lift %}
    and {{ meets_min_lift(*new_counts + [min_lift]) }}
    {% endif %}
    and {{ meets_threshold('counts.new_support_count', 'counts.new_antecedent_count', min_confidence) }} as held,
    case when counts.new_antecedent_count > 0 then least(2 * coalesce(p_values.p_value, 1), 1) end as change_p_value
from {{ rules }} as rules
inner join {{ counts }} as counts on rules.rule_id = counts.rule_id
{% if has_min_count %}
inner join {{ group_table }} as grps on {{ is_same_group('rules', 'grps', by) }}
{% endif %}
left join {{ p_values }} as p_values
    on counts.support_count = p_values.old_successes and counts.antecedent_count = p_values.old_trials
    and counts.new_support_count = p_values.new_successes and counts.new_antecedent_count = p_values.new_trials
