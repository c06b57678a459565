-- Input:  nodes (grp, support, path); thresholds (grp, transactions); max_size; optional items (code, is_required).
-- Output: one row per generator: an itemset whose every proper subset has a higher support.
-- A generator contains no perfect extension, so generators and their subsets are all paths.
-- The search skips subsets that lack a required item; `verified_generators.sql` checks those.
with paths as materialized (
    select grp, support, {{ sort_codes('path') }} as codes
    from {{ nodes }}
    where len(path) <= {{ max_size }}
),

supports as (
    select grp, codes, support from paths
    union all
    select grp, []::integer[] as codes, transactions as support from {{ thresholds }}
),

omissions as (
    select *, unnest(codes) as omitted_item from paths
),

non_generators as (
    select omissions.codes
    from omissions
    left join supports
        on
            omissions.grp = supports.grp
            and list_filter(omissions.codes, lambda code: code != omissions.omitted_item) = supports.codes
    where
        coalesce(supports.support, 0) <= omissions.support
        {% if items %}
        and omissions.omitted_item not in (select code from {{ items }} where is_required)
        {% endif %}
)

select *
from paths
anti join non_generators on paths.codes = non_generators.codes
