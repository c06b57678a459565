-- Input:  cells (column_index, cell); type_flags (ValueType); missing_words, in lower case.
-- Output: one row per column_index: the union of its cells' type flags, and the missing-value words among its cells.
with distinct_cells as (
    select column_index, cell, list_contains({{ missing_words | literal }}, lower(trim(cell))) as is_missing_word
    from (select distinct column_index, cell from {{ cells }} where cell is not null)
)

select
    column_index,
    bit_or(coalesce(case when is_missing_word then {{ type_flags.MISSING_WORD }} end, {{ classify_cell('cell', type_flags) }})) as flags,
    coalesce(list(distinct trim(cell)) filter (where is_missing_word), []) as missing_words
from distinct_cells
group by column_index
