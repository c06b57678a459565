-- Input:  checks, a list of Check.
-- Output: one row per check. `remedy` is null if the check passes.
select
    unnest({{ checks | map(attribute='option') | list | literal }}) as option,
    unnest({{ checks | map(attribute='finding') | list | literal }}) as finding,
    unnest({{ checks | map(attribute='passes') | list | literal }}) as passes,
    unnest(
        [{% for check in checks %}{{ (none if check.passes else check.remedy) | literal }}, {% endfor %}]::varchar[]
    ) as remedy
