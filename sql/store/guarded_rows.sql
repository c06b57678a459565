-- Input:  table, one of a run's tables; runs, its `apriori_runs`; name_condition, which selects the run's row there;
--         record, the run as it was when it was opened.
-- Output: the rows of `table`. The query fails with `message` once the run has been replaced or dropped.
select *
from {{ table }}
where (
    select case when count(*) = 0 then error({{ message | literal }}) else true end
    from {{ runs }}
    where
        {{ name_condition }}
        and finished_at = {{ record.finished_at | literal }}::timestamp
        and seconds = {{ record.seconds | literal }}
        and json_extract_string(origin, '$.stamp') is not distinct from {{ record.origin.get('stamp') | literal }}
)
