-- Input:  baskets (tid, item_ids; utilities if has_utility), one slice; items (item_id, rank) that occur in the trie.
-- Output: one row per basket and such item in it. If has_utility, it has the item's total utility in the basket.
select occurrences.tid, items.rank{{ ', coalesce(sum(occurrences.utility), 0) as utility' if has_utility }}
from (
    {% if has_utility %}
    select
        tid,
        struct_extract(unnest(utilities), 'item_id') as item_id,
        struct_extract(unnest(utilities), 'utility') as utility
    {% else %}
    select tid, unnest(item_ids) as item_id
    {% endif %}
    from {{ baskets }}
) as occurrences
inner join {{ force_build_side(items) }} as items on occurrences.item_id = items.item_id
{% if has_utility %}
group by occurrences.tid, items.rank
{% endif %}
