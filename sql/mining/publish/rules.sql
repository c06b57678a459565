-- Input:  rules; supports, whose `itemset_column` ('items' or 'codes') has each side's items; items; dictionary;
--         is_text; groups; by; transaction_count, a SQL expression; optional max_consequent.
--         If has_antecedents, rules has an `antecedent` column, and each consequent is just last_consequent_item.
-- Output: NAME_rules, one row per rule.
{% set is_decoded = itemset_column == 'items' %}
{% set antecedent = 'rules.antecedent' if has_antecedents else 'antecedents.' ~ itemset_column %}
select
    {{ name_group_columns(by, 'grps') }}{{ antecedent if is_decoded else decode_items(antecedent, is_text) }} as antecedent,
    {% if has_antecedents %}
    [consequents.item] as consequent,
    {% else %}
    {{ 'consequents.items' if is_decoded else decode_items('consequents.codes', is_text) }} as consequent,
    {% endif %}
    rules.support as support_count,
    rules.antecedent_count,
    consequents.support as consequent_count,
    rules.support / {{ transaction_count }} as support,
    rules.support / rules.antecedent_count as confidence,
    {{ compute_lift('rules.support', 'rules.antecedent_count', 'consequents.support', transaction_count) }} as lift
from {{ rules }} as rules
{% if has_antecedents %}
inner join {{ items }} as consequents on rules.last_consequent_item = consequents.code
{% else %}
inner join {{ supports }} as consequents
    on
        xor(rules.itemset_key, rules.antecedent_key) = consequents.itemset_key
        {% if max_consequent %}
        and len(consequents.codes) <= {{ max_consequent }}
        {% endif %}
inner join {{ supports }} as antecedents on rules.antecedent_key = antecedents.itemset_key
{% endif %}
{% if by %}
inner join {{ groups }} as grps on rules.grp = grps.grp
{% endif %}
{% if not is_decoded %}
left join {{ dictionary }} as dictionary on true
{% endif %}
