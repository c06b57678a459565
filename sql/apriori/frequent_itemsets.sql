-- Apriori, step 4: keep the candidates that reach their group's minimum support.
-- Input:  supports (prefix_id, partner_id, support) of the candidates; nodes, which include the k-itemsets;
--         has_categories; optional ancestor_pairs (first_rank, second_rank).
-- Output: one row per frequent (k+1)-itemset: its prefix plus its partner's last item (rank, code, category).
-- An itemset may not contain two items of one category, or an item and its ancestor. {a, b} and {a, c} have passed
-- that test, so for {a, b, c} only b and c are compared.
select
    supports.*,
    partners.rank,
    partners.code,
    partners.category,
    prefixes.level + 1::smallint as level,
    prefixes.grp,
    prefixes.min_count,
    prefixes.support as prefix_support,
    prefixes.perfect_extension_count as inherited_perfect_count
from {{ supports }} as supports
inner join {{ nodes }} as prefixes on supports.prefix_id = prefixes.node_id
inner join {{ nodes }} as partners on supports.partner_id = partners.node_id
where
    supports.support >= prefixes.min_count
    {% if has_categories %}
    and prefixes.category != partners.category
    {% endif %}
    {% if ancestor_pairs %}
    and not exists (
        select 1 from {{ ancestor_pairs }} as ancestor_pairs
        where ancestor_pairs.first_rank = prefixes.rank and ancestor_pairs.second_rank = partners.rank
    )
    {% endif %}
