-- Input:  baskets (tid, grp, item_ids); matches (tid, itemset_id), the antecedents that they contain; candidates;
--         optional limit and max_position, the number of candidates to read per antecedent.
-- Output: one row per basket that has a recommendation, with the global_ranks of its best candidates in ascending
--         order. If is_truncated, a candidate after max_position could be among them, and the row is not valid.
-- An antecedent's first unread candidate becomes a sentinel with item_id 0. With limit 2, the ranks 3 and 5 are valid
-- if the best sentinel has rank 8, and not if it has rank 4.
with shortlist as (
    select
        grp,
        itemset_id,
        reason = 'popular' as is_popular,
        global_rank,
        {% if max_position %}
        if(position > {{ max_position }}, 0, item_id) as item_id
        {% else %}
        item_id
        {% endif %}
    from {{ candidates }}
    {% if max_position %}
    where position <= {{ max_position + 1 }}
    {% endif %}
),

basket_candidates as (
    select matches.tid, shortlist.item_id, shortlist.global_rank
    from {{ matches }} as matches
    inner join {{ force_build_side('shortlist') }} as shortlist on matches.itemset_id = shortlist.itemset_id
    union all
    -- Popular items have the empty antecedent, which every basket of their group contains.
    select baskets.tid, shortlist.item_id, shortlist.global_rank
    from {{ baskets }} as baskets
    inner join shortlist on baskets.grp = shortlist.grp and shortlist.is_popular
),

best_ranks as (
    select {{ pack_pair('tid', 'item_id') }} as basket_item, min(global_rank) as global_rank
    from basket_candidates
    group by basket_item
),

contents as (
    select occurrences.tid, occurrences.item_id
    from (select tid, unnest(item_ids) as item_id from {{ baskets }}) as occurrences
    inner join {{ force_build_side('(select distinct item_id from shortlist)') }} as items
        on occurrences.item_id = items.item_id
),

rank_lists as (
    select
        (best_ranks.basket_item >> 32)::integer as tid,
        {# min(value, n) keeps a heap of n values per group, which is faster than a sort only for a small n. #}
        {% if limit and limit <= 100 %}
        min(best_ranks.global_rank, {{ limit }}) as global_ranks,
        {% else %}
        list_sort(list(best_ranks.global_rank)){{ '[:%d]' % limit if limit }} as global_ranks,
        {% endif %}
        min(if(best_ranks.basket_item & 4294967295 = 0, best_ranks.global_rank, null)) as sentinel_rank
    from best_ranks
    anti join contents on best_ranks.basket_item = {{ pack_pair('contents.tid', 'contents.item_id') }}
    group by all
)

select tid, global_ranks, coalesce(sentinel_rank <= global_ranks[-1], false) as is_truncated
from rank_lists
