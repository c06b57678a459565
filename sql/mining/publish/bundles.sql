-- Input:  bundles, or none if no bundle was selected; labeled_items (code, item, label); groups; by; options.
-- Output: NAME_bundles, one row per bundle.
with bundles as (
    {% if bundles %}
    select * from {{ bundles }}
    {% else %}
    select
        0 as grp,
        0 as rank,
        [0] as codes,
        0::bigint as support,
        0::double as strength,
        0::double as adjusted_lift,
        0::bigint as customer_count,
        0::bigint as top_customer_count,
        0::double as utility
    where false
    {% endif %}
),

lookup as (
    select list(item order by code) as items, list(label order by code) as labels from {{ labeled_items }}
)

select
    {{ name_group_columns(by, 'grps') }}bundles.rank,
    list_select(lookup.items, bundles.codes) as items,
    list_select(lookup.labels, bundles.codes) as labels,
    len(bundles.codes)::integer as size,
    bundles.support as support_count,
    bundles.support / grps.transactions as support,
    bundles.strength,
    bundles.adjusted_lift{{ select_totals('bundles', options) }}
from bundles
inner join {{ groups }} as grps on bundles.grp = grps.grp
left join lookup on true
order by bundles.grp, bundles.rank
