-- Input:  rejects, DuckDB's table of rejected rows (see csv_rows.sql); footer (its label, or none).
-- Output: one row for the first rejected row that is neither blank nor the footer, or no rows.
select
    line,
    csv_line as content,
    case when error_type = 'UNQUOTED VALUE' then 'a quote does not close' else lower(error_type::varchar) end as cause
from {{ rejects }}
where
    regexp_matches(csv_line, '[^\s\pZ,;|"]')
    {% if footer %}
    and not starts_with(trim(csv_line, e' \r\n\t,;|"'), {{ footer | literal }})
    {% endif %}
order by line, error_type != 'UNQUOTED VALUE'
limit 1
