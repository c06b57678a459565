-- Input:  frequent_itemsets of one level; next_node_id; has_categories; optional ancestor_pairs.
-- Output: one row per itemset, as a node with the columns that `mining/search/first_level.sql` describes. The nodes of
--         an equivalence class have consecutive ids, in the order of rank.
-- An extension is perfect if it has the same support as its prefix. If every basket that contains {a} contains b, then
-- {a, b, c} has the same support as {a, c}, for any c. So {a, b} is not joined, and each descendant of {a} represents
-- two itemsets: with and without b.
-- That is wrong if b excludes some c. So b must be the only item of its category in the equivalence class, and must
-- have no frequent ancestor or descendant.
with itemsets as materialized (
    select
        *,
        support = prefix_support
        {% if has_categories %}
        and count(*) over (partition by prefix_id, category) = 1
        {% endif %}
        {% if ancestor_pairs %}
        and rank not in (select unnest([ancestor_pairs.first_rank, ancestor_pairs.second_rank]) from {{ ancestor_pairs }} as ancestor_pairs)
        {% endif %}
        as is_perfect
    from {{ frequent_itemsets }}
),

classes as (
    select
        prefix_id,
        count(*) as member_count,
        sum(is_perfect::integer)::bigint as perfect_count,
        min(rank) as first_rank
    from itemsets
    group by prefix_id
)

select
    itemsets.* exclude (prefix_support),
    {{ next_node_id }} - 1 + row_number() over (order by {{ pack_key('itemsets.prefix_id', 'itemsets.rank') }}) as node_id,
    itemsets.inherited_perfect_count + classes.perfect_count as perfect_extension_count,
    case when itemsets.is_perfect then 0 else classes.member_count - classes.perfect_count - 1 end as join_partner_count,
    itemsets.rank = classes.first_rank as is_first_in_class
from itemsets
inner join classes on itemsets.prefix_id = classes.prefix_id
