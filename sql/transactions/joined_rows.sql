-- Input:  source, the user's rows; source_key, its key expression; joined, from `join_keys.sql`.
-- Output: one row per row of `source`, plus the `added_columns` of `joined`. The column `unmatched_flag` is true if no
--         row of `joined` has that key.
select
    _apriori_rows.*,
    {% for column in added_columns %}
    _apriori_joined.{{ column }},
    {% endfor %}
    _apriori_joined._apriori_key is null as {{ unmatched_flag }}
from {{ source }} as _apriori_rows
left join {{ joined }} as _apriori_joined on {{ source_key }} = _apriori_joined._apriori_key
