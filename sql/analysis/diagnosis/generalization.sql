-- Input:  subset_supports, the rows of `antecedent_subsets.sql` with `support`; confidence, that of the rule.
-- Output: at most one row: the shortest subset of the antecedent that implies the consequent with at least that
--         confidence.
select antecedents.subset, unions.support as support_count, antecedents.support as antecedent_count
from {{ subset_supports }} as antecedents
inner join {{ subset_supports }} as unions on antecedents.subset = unions.subset
where
    unions.has_consequent and not antecedents.has_consequent
    and {{ meets_threshold('unions.support', 'antecedents.support', confidence) }}
order by len(antecedents.subset), antecedents.subset
limit 1
