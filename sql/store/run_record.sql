-- Input:  a SQL literal for each column of `apriori_runs`.
-- Output: one row, the run's record.
select
    {{ name }}::varchar as name,
    {{ source }}::varchar as source,
    {{ options }}::json as options,
    {{ transactions }}::bigint as transactions,
    {{ distinct_items }}::bigint as distinct_items,
    {{ itemsets }}::bigint as itemsets,
    {{ rules }}::bigint as rules,
    {{ seconds }}::double as seconds,
    {{ finished_at }}::timestamp as finished_at,
    {{ notes }}::varchar[] as notes,
    {{ origin }}::json as origin,
    {{ format_version }}::integer as format_version
