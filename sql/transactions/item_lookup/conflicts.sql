-- Input:  items (item, category); ancestors (member, ancestor), or none; item_texts, a list of items as text.
-- Output: one row per pair of those items that no itemset may contain. `flag` is the option that forbids the pair:
--         --across if both have one category, --taxonomy if `other_item` is an ancestor of `item`.
with named as (
    select distinct item::varchar as item, category::varchar as category
    from {{ items }}
    where list_contains({{ item_texts | literal }}::varchar[], item::varchar)
)

select '--across' as flag, one.item, other.item as other_item, one.category
from named as one
inner join named as other on one.category = other.category and one.item < other.item
{% if ancestors %}
union all
select '--taxonomy' as flag, member, ancestor, null as category
from {{ ancestors }}
where list_has_all({{ item_texts | literal }}::varchar[], [member, ancestor])
{% endif %}
order by all
