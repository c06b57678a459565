-- Input:  pairs (prefix_id, partner_id, support), by their ranks in items (category); min_count; optional ancestor_pairs.
-- Output: one row, with the number of pairs that reach min_count and that --across and --taxonomy allow.
select count(*) as pair_count
from {{ pairs }} as pairs
inner join {{ items }} as prefixes on pairs.prefix_id = prefixes.rank
inner join {{ items }} as partners on pairs.partner_id = partners.rank
{% if ancestor_pairs %}
anti join {{ ancestor_pairs }} as ancestor_pairs
    on pairs.prefix_id = ancestor_pairs.first_rank and pairs.partner_id = ancestor_pairs.second_rank
{% endif %}
where pairs.support >= {{ min_count }} and (prefixes.category = partners.category) is not true
