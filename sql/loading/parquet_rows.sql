-- Input:  globs and paths, one for each file; partitions, the type and each file's value by column name.
-- Output: one row per row of the Parquet files, with their columns and then the partition columns.
select
    * exclude (_apriori_path),
    {% for name, (sql_type, values) in partitions.items() %}
    map({{ paths | literal }}, {{ values | literal }}::{{ sql_type }}[])[_apriori_path] as {{ name | identifier }},
    {% endfor %}
from read_parquet(
    {{ globs | literal }},
    filename = '_apriori_path', union_by_name = true, hive_partitioning = false, binary_as_string = false
)
