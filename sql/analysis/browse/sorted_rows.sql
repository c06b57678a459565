-- Input:  rows, any relation; sort_keys; limit, which may be none.
-- Output: one row per input row, sorted, up to the limit.
select *
from {{ rows }}
order by {{ sort_keys | join(', ') }}
{% if limit is not none %}
limit {{ limit }}
{% endif %}
