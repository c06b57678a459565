-- Input:  the DuckDB catalog.
-- Output: one row per macro that is not built in.
-- A user's macro could shadow any unqualified function, so this query calls only a fully qualified one.
select database_name, schema_name, function_name, function_type, comment
from system.main.duckdb_functions()
where not internal
