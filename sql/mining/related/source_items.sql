-- Input:  items, with the flags of `constraint_flags.sql`; excluded_items, as text; has_required_consequent; min_count;
--         item_dictionary (item_id, is_source_item), given only with a taxonomy.
-- Output: one row per item that counts toward a transaction's length. It gets a list if `in_antecedent`, and may be in
--         one if `is_recommendable`.
select *, in_consequent{{ ' and is_required' if has_required_consequent }} as is_recommendable, {{ min_count }} as min_count
from {{ items }}
where
    item::varchar not in (select unnest({{ excluded_items | literal }}::varchar[]))
    {% if item_dictionary %}
    and item_id in (select item_id from {{ item_dictionary }} where is_source_item)
    {% endif %}
