-- Input:  items (reporting/items); entries (reporting/related_entries).
-- Output: one row per item of each group that is frequent or occurs in entries.
--   is_listed: as in items, and also true for each item in entries.
--   label: the item's label in NAME_related if it occurs in entries, and otherwise NULL.
select
    group_index,
    item,
    any_value(label) as label,
    any_value(support_count) as support_count,
    bool_or(is_category) as is_category,
    bool_or(is_listed) as is_listed
from (
    select group_index, item, null as label, support_count, is_category, is_listed from {{ items }}
    union all
    select group_index, item, label, support_count, false as is_category, true as is_listed from {{ entries }}
    union all
    select group_index, related_item, related_label, related_support_count, false as is_category, true as is_listed
    from {{ entries }}
)
group by group_index, item
