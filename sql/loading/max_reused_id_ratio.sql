-- Input:  tables (transaction_id), which all have `column` (a Column object).
-- Output: one row: the largest fraction of the ids of one value of `column` that also occur with another value.
-- A value counts only if it reuses at least two ids. If a small store has only ids of a large one, the result is 1.
with scoped_ids as (
    {% for table in tables %}
    select distinct transaction_id::varchar as transaction_id, {{ get_scope_value(column) }} as scope_value
    from {{ table }}
    {{ 'union' if not loop.last }}
    {% endfor %}
),

ratios as (
    select avg(is_reused::integer) as reused_ratio
    from (
        select scope_value, count(*) over (partition by transaction_id) > 1 as is_reused
        from scoped_ids
        where transaction_id is not null and scope_value is not null
    )
    group by scope_value
    having sum(is_reused::integer) > 1
)

select coalesce(max(reused_ratio), 0) as max_reused_ratio from ratios
