-- Input:  items (grp, item_id, code, rank, category, is_required); required_prefixes (grp, codes);
--         optional ancestor_pairs (first_rank, second_rank).
-- Output: one row per item that may extend its group's required prefix, with the codes of the extended itemset.
--         An item may not share a category with a required item, nor be its ancestor or descendant.
with required_items as (
    select grp, rank, category from {{ items }} where is_required
)

select items.item_id, list_append(prefixes.codes, items.code) as codes
from {{ items }} as items
inner join {{ required_prefixes }} as prefixes on items.grp = prefixes.grp
where
    not items.is_required
    and not exists (
        select 1 from required_items
        where items.grp = required_items.grp and items.category = required_items.category
    )
    {% if ancestor_pairs %}
    and items.rank not in (
        select unnest([first_rank, second_rank])
        from {{ ancestor_pairs }}
        where first_rank in (select rank from required_items) or second_rank in (select rank from required_items)
    )
    {% endif %}
