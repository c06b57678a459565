-- Input:  macro_name; owner_tag; the DuckDB catalog.
-- Output: one row if that table macro exists; is_managed is true if its comment ends with owner_tag.
select ends_with(lower(coalesce(comment, '')), lower({{ owner_tag | literal }})) as is_managed
from duckdb_functions()
where
    function_type = 'table_macro'
    and lower(function_name) = lower({{ macro_name.name | literal }})
    and lower(schema_name) = lower({{ macro_name.schema | literal }})
    and lower(database_name)
    = lower({{ 'current_database()' if macro_name.database == macro_name.scope.database else macro_name.database | literal }})
