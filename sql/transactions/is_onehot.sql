-- Input:  source, a data frame; columns, all numeric or boolean.
-- Output: one row. `is_onehot` is true if every cell of those columns is 0, 1, NaN or NULL.
select coalesce(bool_and(list_bool_and(list_transform(
    [{{ columns | map('identifier') | join('::double, ') }}::double], lambda cell: cell is null or cell in (0, 1, 'nan'::double)
))), false) as is_onehot
from {{ source }}
