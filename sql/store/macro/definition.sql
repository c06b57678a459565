-- Input:  recommendations, a query that reads the parameter `basket`; runs (`apriori_runs`); run_name; run_id.
-- Output: creates the macro NAME_recommend, which returns one row per recommendation.
-- The macro reads the tables of its caller's current database, so it fails unless they belong to this run_id.
create or replace macro {{ macro_name }}(basket) as table
select * from {{ recommendations }}
where (
    select case when count(*) = 0 then error({{ error_message | literal }}) else true end
    from {{ runs }} as runs
    where runs.name = {{ run_name | literal }} and json_extract_string(runs.origin, '$.stamp') = {{ run_id | literal }}
)
