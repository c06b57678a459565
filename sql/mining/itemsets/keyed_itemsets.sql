-- Input:  itemsets (grp, support, codes); hash_seed; optional dictionary.
-- Output: one row per itemset, with its itemset_key (see `macros/keys.sql`).
-- With a dictionary, `items` is decoded too: decoding once per itemset costs less than once per rule.
select
    itemsets.grp,
    itemsets.support,
    itemsets.codes,
    {% if dictionary %}
    {{ decode_items('itemsets.codes', false) }} as items,
    {% endif %}
    {{ hash_itemset('itemsets.codes', hash_seed) }} as itemset_key
from {{ itemsets }} as itemsets
{% if dictionary %}
left join {{ dictionary }} as dictionary on true
{% endif %}
