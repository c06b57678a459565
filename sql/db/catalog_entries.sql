-- Input:  the DuckDB catalog.
-- Output: one row per table or view that is not built in.
select
    database_name,
    schema_name,
    table_name,
    'table' as object_type,
    coalesce(comment, '') as table_comment
from duckdb_tables()
union all
select
    database_name,
    schema_name,
    view_name as table_name,
    'view' as object_type,
    coalesce(comment, '') as table_comment
from duckdb_views()
where not internal
