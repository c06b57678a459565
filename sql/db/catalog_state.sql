-- Input:  the DuckDB catalog and the connection's settings.
-- Output: one row with what name resolution needs, the databases that cannot store results, and whether DuckDB
-- tracks the dependencies of views and macros.
select
    current_database() as database_name,
    current_schema() as schema_name,
    current_setting('search_path') as search_path,
    (select list(schema_name) from duckdb_schemas() where database_name = current_database()) as schemas,
    list(database_name) as databases,
    coalesce(list(database_name) filter (where readonly), []) as read_only_databases,
    coalesce(list([database_name, type]) filter (where type != 'duckdb'), []) as foreign_databases,
    current_setting('enable_view_dependencies') or current_setting('enable_macro_dependencies') as tracks_dependencies
from duckdb_databases()
