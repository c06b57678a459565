-- Input:  baskets (item_ids; customer if has_customers; utilities if has_utility), a temporary table; batch_index and
--         batch_count; itemsets, from `anchored_itemsets.sql`; are_pairs, true if each has two items; has_ancestors.
-- Output: one row per basket of the batch and itemset that it contains, with the basket's customer, and the total
--         utility of the itemset's rows in it.
-- A pair's utility is that of its anchor plus that of its partner. In a longer itemset, or where two categories may
-- share a row, the basket's rows are filtered instead. With a taxonomy, `utilities` repeats a row for each ancestor,
-- so only the entries of one matching item are summed for each source item, which is called `value`.
{% set adds_two_items = has_utility and are_pairs and not has_ancestors %}
with batch as (
    select rowid as tid, *
    from {{ baskets }}
    {% if batch_count > 1 %}
    where {{ 'case when customer is null then hash(rowid) else hash(customer) end' if has_customers else 'hash(rowid)' }} % {{ batch_count }} = {{ batch_index }}
    {% endif %}
),

{% set customer = 'customer, ' if has_customers else '' %}
{% if adds_two_items %}
-- A basket in which an item has several rows gets one entry for that item.
baskets as (
    select {{ customer }}utilities from batch where size = len(item_ids)
    union all
    select {{ customer }}list(struct_pack(item_id := item_id, utility := utility)) as utilities
    from (
        select tid, {{ customer }}entry.item_id, sum(entry.utility) as utility
        from (select tid, {{ customer }}unnest(utilities) as entry from batch where size != len(item_ids))
        group by all
    )
    group by {{ customer }}tid
),

{% endif %}
{% set entries = 'utilities' if adds_two_items else 'item_ids' %}
{% set id_field = '.item_id' if adds_two_items else '' %}
anchor_rows as (
    select occurrences.*, anchors.anchor_id::bigint * 4294967296 as key_offset
    from (select *, unnest({{ entries }}) as anchor from {{ 'baskets' if adds_two_items else 'batch' }}) as occurrences
    inner join {{ force_build_side('(select distinct anchor_id from ' ~ itemsets ~ ')') }} as anchors
        on occurrences.anchor{{ id_field }} = anchors.anchor_id
),

matches as (
    select
        pairs.*,
        {% if has_utility and not adds_two_items %}
        list_filter(pairs.utilities, lambda entry: list_contains(itemsets.item_ids, entry.item_id)) as entries,
        {% endif %}
        itemsets.itemset_id
    from (select *, unnest({{ entries }}) as partner from anchor_rows) as pairs
    inner join {{ force_build_side(itemsets) }} as itemsets
        on pairs.key_offset + pairs.partner{{ id_field }} = {{ pack_key('itemsets.anchor_id', 'itemsets.partner_id') }}
    {% if not are_pairs %}
    where list_has_all(pairs.item_ids, itemsets.item_ids)
    {% endif %}
)

select
    {{ customer }}itemset_id,
    {% if adds_two_items %}
    coalesce(anchor.utility, 0) + coalesce(partner.utility, 0) as utility
    {% elif has_utility and has_ancestors %}
    list_sum(list_transform(entries, lambda entry: case
        when entry.item_id = list_filter(entries, lambda other: other.value = entry.value)[1].item_id then entry.utility
    end)) as utility
    {% elif has_utility %}
    list_sum(list_transform(entries, lambda entry: entry.utility)) as utility
    {% endif %}
from matches
