-- Input:  itemsets (codes, itemset_key); max_consequent; hash_seed. Optional: key_range, which selects a batch;
--         constraints, the one-row dictionary with the lists in_antecedent and in_consequent.
-- Output: one row per itemset, as the initial rule from which its candidate rules are generated.
--   fixed_consequent: the items that the constraints exclude from the antecedent. Without constraints it is empty.
--   antecedent_key: the key of the other items.
--   movable_items: the items that may be on either side.
--   remaining_consequent_size: how many of those may move to the consequent. If negative, the itemset has no rule.
with classified as (
    select
        itemsets.*,
        {% if constraints %}
        list_filter(itemsets.codes, lambda code: not constraints.in_antecedent[code]) as fixed_consequent,
        list_filter(
            itemsets.codes, lambda code: constraints.in_antecedent[code] and constraints.in_consequent[code]
        ) as movable_items
        {% else %}
        []::integer[] as fixed_consequent,
        itemsets.codes as movable_items
        {% endif %}
    from {{ itemsets }} as itemsets
    {% if constraints %}
    left join {{ constraints }} as constraints on true
    {% endif %}
    {% if key_range is not none %}
    where itemsets.itemset_key between {{ key_range.start }} and {{ key_range.stop - 1 }}
    {% endif %}
)

select
    *,
    {% if constraints %}
    xor(itemset_key, coalesce({{ hash_itemset('fixed_consequent', hash_seed) }}, 0)) as antecedent_key,
    {% else %}
    itemset_key as antecedent_key,
    {% endif %}
    (least(len(codes) - 1, {{ max_consequent }}) - len(fixed_consequent))::smallint as remaining_consequent_size
from classified
