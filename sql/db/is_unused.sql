-- Input:  the DuckDB catalog.
-- Output: one row; is_unused is true if this is the only connection and its database contains no objects.
with entries as (
    select database_name, internal from duckdb_tables()
    union all
    select database_name, internal from duckdb_views()
    union all
    select database_name, internal from duckdb_schemas()
    union all
    select database_name, internal from duckdb_functions()
    union all
    select database_name, internal from duckdb_types()
    union all
    select database_name, false as internal from duckdb_sequences()
)

select count(*) = 0 and (select connections.count from duckdb_connection_count() as connections) = 1 as is_unused
from entries
where database_name = current_database() and not internal
