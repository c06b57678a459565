-- Input:  rule_table (NAME_rules); by.
-- Output: one row per rule, plus rule_id, from 1.
-- The minimum is subtracted because rowid starts at a large offset until the table's transaction commits.
select
    {% for column in by %}
    rules.{{ column }},
    {% endfor %}
    rules.rowid - (select min(rowid) from {{ rule_table }}) + 1 as rule_id,
    rules.*{{ ' exclude (' ~ by | join(', ') ~ ')' if by }}
from {{ rule_table }} as rules
