-- Input:  owner_tags, the expected owner tag by table name; first_table, which gives their database and schema.
-- Output: no rows. The query fails if one of the tables exists and its comment does not end with its tag.
with expected as (
    select
        unnest({{ owner_tags | list | literal }}::varchar[]) as table_name,
        unnest({{ owner_tags.values() | list | literal }}::varchar[]) as owner_tag
),

entries as (
    select database_name, schema_name, table_name, comment from duckdb_tables()
    union all
    select database_name, schema_name, view_name, comment from duckdb_views()
)

select error(entries.table_name || ' was not made by apriori-sql, so it is left alone') as ownership_error
from entries
inner join expected on lower(entries.table_name) = lower(expected.table_name)
where
    lower(entries.database_name) = lower({{ 'current_database()' if first_table.database == first_table.scope.database else first_table.database | literal }})
    and lower(entries.schema_name) = lower({{ first_table.schema | literal }})
    and not ends_with(lower(coalesce(entries.comment, '')), lower(expected.owner_tag))
