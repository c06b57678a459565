-- Input:  rows, of a stored run, with the working group columns `groups`; run_groups, from `run_encoding/groups.sql`.
-- Output: the input rows, with the group id `grp` instead of the group columns.
select stored.*{{ ' exclude (' ~ groups | join(', ') ~ ')' if groups }}, grps.grp
from {{ rows }} as stored
inner join {{ run_groups }} as grps on {{ is_same_group('stored', 'grps', groups) }}
