-- Apriori, step 6: keep the confident rules: confidence(X => Y) = support(X and Y) / support(X).
-- Input:  candidates, from step 5 or 7; supports (itemset_key, support); min_confidence; product_type, for the exact
--         comparison. Optional: antecedent_column, a column of supports to return as `antecedent`; max_rows.
-- Output: one row per candidate rule that meets min_confidence, with its antecedent_count.
select
    candidates.*,
    {% if antecedent_column %}
    antecedents.{{ antecedent_column }} as antecedent,
    {% endif %}
    antecedents.support as antecedent_count
from {{ candidates }} as candidates
inner join {{ supports }} as antecedents on candidates.antecedent_key = antecedents.itemset_key
where {{ meets_threshold('candidates.support', 'antecedents.support', min_confidence, product_type) }}
{% if max_rows %}
limit {{ max_rows }}
{% endif %}
