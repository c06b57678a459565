{#- Planner hints. Each changes DuckDB's plan, and never the result. -#}

{#- The rows of a temporary table, scanned by all threads.
    DuckDB scans a small table on one thread. It does distribute a materialized CTE that has two readers, if a hash
    join removes the need to preserve row order. The left join below provides both, and neither adds nor removes a row.
    `integer_expression` is any integer computed from a row. Up to `min_rows`, the copy costs more than it saves. -#}
{% macro force_parallel_scan(table, integer_expression, min_rows=4096) -%}
{% if min_rows < table.row_count < 400000 -%}
(
        with copied as materialized (select * from {{ table }})
        select copied.*
        from copied
        left join (select max({{ integer_expression }}) as highest from copied) on {{ integer_expression }} = highest
    )
{%- else %}{{ table }}{% endif %}
{%- endmacro %}

{#- The keyword for a CTE that selects all of `table` and has two readers. A small table is materialized, so that it is
    scanned by all threads, as in force_parallel_scan. -#}
{% macro choose_materialization(table) -%}
{{ 'not ' if not 0 < table.row_count <= 250000 }}materialized
{%- endmacro %}

{#- The rows of `table`, packed into one list and unpacked again. DuckDB estimates that as one row, and so builds the
    join's hash table on it. Use it when the other side is a large unnest, whose row count DuckDB underestimates. -#}
{% macro force_build_side(table) -%}
(select unnest(list(entry), max_depth := 2) from {{ table }} as entry)
{%- endmacro %}
