-- Input:  rows; preserves_order, the connection's preserve_insertion_order setting.
-- Output: one row per input row, in input order even if that setting is off.
{% if preserves_order %}
select * from {{ rows }}
{% else %}
select * exclude (_apriori_row_position)
from (select row_number() over () as _apriori_row_position, * from {{ rows }})
order by _apriori_row_position
{% endif %}
