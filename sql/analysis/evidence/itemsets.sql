-- Input:  items (grp, item_text, code); antecedent and consequent, lists of item texts. For an itemset, consequent is
--         empty.
-- Output: for each group, one row for the antecedent and one for the whole rule, unless the group lacks one of its
--         items.
{% for item_texts in ([antecedent, antecedent + consequent] if consequent else [antecedent]) %}
{% if not loop.first %}
union all
{% endif %}
select 2 * grp + {{ loop.index0 }} as itemset_id, list(code) as codes
from {{ items }}
where list_contains({{ item_texts | literal }}, item_text)
group by grp
having count(*) = {{ item_texts | length }}
{% endfor %}
