-- Input:  pairs, from `mining/related/top_pairs.sql`; items, ranked, and labeled_items (code, item, label); groups; by.
-- Output: NAME_related, one row per item and related item, sorted by item so that a lookup reads little of the table.
with items as materialized (
    select items.item_id, items.grp, items.support, items.transactions, labeled_items.item, labeled_items.label
    from {{ items }} as items
    inner join {{ labeled_items }} as labeled_items on items.code = labeled_items.code
)

select
    {{ name_group_columns(by, 'grps') }}items.item,
    items.label,
    pairs.rank,
    related.item as related_item,
    related.label as related_label,
    pairs.support as pair_count,
    pairs.support / items.transactions as support,
    pairs.support / items.support as confidence,
    {{ compute_lift('pairs.support', 'items.support', 'related.support', 'items.transactions') }} as lift,
    pairs.score
from {{ pairs }} as pairs
inner join items on pairs.item_id = items.item_id
inner join items as related on pairs.related_id = related.item_id
{% if by %}
inner join {{ groups }} as grps on items.grp = grps.grp
{% endif %}
order by pairs.item_id, pairs.rank
