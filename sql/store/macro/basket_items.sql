-- Input:  matches (requested_text, item), the items that the basket's texts name; optional ancestors (member, ancestor).
-- Output: one row; items lists the basket's items and their ancestors. A label that several items share is an error.
with _apriori_matched as (
    {% if has_labels %}
    select
        case
            when count(*) = 1 then any_value(item)
            else error(
                requested_text || ' is the label of several items: '
                || string_agg(item::varchar, ', ' order by item) || '. Name one of those.'
            )
        end as item
    from {{ matches }}
    group by requested_text
    {% else %}
    select item from {{ matches }}
    {% endif %}
)

{% if ancestors %}
select list(matched.item) || coalesce(list(ancestors.ancestor) filter (where ancestors.ancestor is not null), []) as items
from _apriori_matched as matched
left join {{ ancestors }} as ancestors on matched.item = ancestors.member
{% else %}
select list(item) as items from _apriori_matched
{% endif %}
