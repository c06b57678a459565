-- Input:  rows_json, the sampled rows as a JSON array of arrays of text; missing_values; value_patterns by name;
--         max_columns; paired_indexes, the columns whose pairs are compared.
-- Output: one row per column that has a value, with the fields of ColumnFacts in loading/detection/columns.py.
-- A run is a sequence of adjacent rows with one value. Column A determines column B (a functional dependency) if they
-- have as many distinct pairs as A has values.
with sample_rows as materialized (
    select generate_subscripts(all_rows, 1) as row_index, unnest(all_rows) as cells
    from (select {{ rows_json | literal }}::json::varchar[][] as all_rows)
),

cells as (
    select row_index, generate_subscripts(cells, 1) - 1 as column_index, unnest(cells) as cell
    from sample_rows
),

filled_cells as materialized (
    select *, lag(cell) over (partition by column_index order by row_index) as previous_cell
    from cells
    where cell != '' and cell not in {{ missing_values | literal }} and column_index < {{ max_columns }}
),

value_counts as (
    select
        column_index,
        cell,
        count(*) as row_count,
        count(*) filter (where cell is distinct from previous_cell) as run_count,
        -- Comparing lengths first orders 9 before 10.
        count(*) filter (where (length(cell), cell) > (length(previous_cell), previous_cell)) as ascent_count
    from filled_cells
    group by column_index, cell
),

-- A blank takes the value above it, as in a merged cell.
paired_cells as materialized (
    select
        sample_rows.row_index,
        paired.column_index,
        hash(last_value(filled_cells.cell ignore nulls) over rows_above) as cell_hash,
        coalesce(filled_cells.cell != filled_cells.previous_cell, sample_rows.row_index = 1) as starts_run
    from sample_rows
    cross join unnest({{ paired_indexes | literal }}::bigint[]) as paired (column_index)
    left join filled_cells
        on sample_rows.row_index = filled_cells.row_index and paired.column_index = filled_cells.column_index
    window rows_above as (partition by paired.column_index order by sample_rows.row_index)
),

pair_counts as (
    select
        left_cells.column_index,
        [
            right_cells.column_index,
            count(distinct hash(left_cells.cell_hash, right_cells.cell_hash + 0::hugeint)),
            count(*) filter (where left_cells.starts_run or right_cells.starts_run)
        ] as pair_facts
    from paired_cells as left_cells
    inner join paired_cells as right_cells
        on left_cells.row_index = right_cells.row_index and left_cells.column_index < right_cells.column_index
    group by left_cells.column_index, right_cells.column_index
)

select
    column_index,
    list(cell order by cell) as cell_values,
    list(row_count order by cell) as row_counts,
    sum(run_count) as run_count,
    sum(ascent_count) as ascent_count,
    struct_pack(
        {% for name, pattern in value_patterns.items() %}
        {{ name | identifier }} := sum(regexp_full_match(cell, {{ pattern | literal }})::integer * row_count) / sum(row_count){{ ',' if not loop.last }}
        {% endfor %}
    ) as pattern_ratios,
    (select list(pairs.pair_facts) from pair_counts as pairs where pairs.column_index = value_counts.column_index) as pair_facts
from value_counts
group by column_index
