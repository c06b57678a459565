-- Input:  source, the user's rows; joined, a table to join to them; source_key and joined_key, their key expressions.
-- Output: one row per row of `joined`, plus `_apriori_key`: its key in the type and collation of the join's comparison.
-- The union with zero rows of `source` does that conversion. Against a FLOAT column, 20000000 and 20000001 become one
-- key, and against a NOCASE column so do a1 and A1.
select {{ source_key }} as _apriori_key from {{ source }} as _apriori_rows where false
union all by name
select _apriori_joined.*, {{ joined_key }} as _apriori_key from {{ joined }} as _apriori_joined
