-- Input:  cliques, from `cliques.sql`; max_bundles; optional selected_bundles (grp, codes), from earlier rounds.
-- Output: one row per newly selected bundle, with its rank in its group.
-- Greedy selection by descending strength would take one iteration per bundle. But a clique that is the strongest
-- remaining one for each of its items is certain to be selected, so an iteration selects all such cliques at once.
-- It then discards the cliques that share two items with one of them, or have more than half of their items in bundles.
-- Example: of abc > bcd > ef, the first iteration selects abc and ef, and discards bcd.
with recursive cliques as materialized (
    select *, (row_number() over (order by strength desc, codes asc))::integer as clique_rank
    from {{ cliques }}
    where is_ready
),

-- One row per item of a clique that remains before an iteration, or that the previous iteration selected.
-- is_covered is true if the item is in a selected bundle.
iterations as (
    select
        clique_rank,
        size,
        code,
        {{ 'code in (select unnest(codes) from ' ~ selected_bundles ~ ')' if selected_bundles else 'false' }} as is_covered,
        false as is_selected,
        1 as iteration
    from (select clique_rank, len(codes)::integer as size, unnest(codes) as code from cliques)
    union all
    (
        with selected_items as materialized (
            select clique_rank, unnest(list(code)) as code
            from (
                select code, min(clique_rank) as clique_rank, arg_min(size, clique_rank) as size
                from iterations
                where not is_selected
                group by code
            )
            group by clique_rank, size
            having count(*) = size
        ),

        clique_items as materialized (
            select iterations.*, selected_items.clique_rank as selected_rank
            from iterations
            left join selected_items on iterations.code = selected_items.code
            where not iterations.is_selected and iterations.iteration <= {{ max_bundles }}
        ),

        discarded as (
            select clique_rank
            from (
                select clique_rank, size, count(*) as item_count, selected_rank
                from clique_items
                where is_covered or selected_rank is not null
                group by all
            )
            group by clique_rank, size
            having 2 * sum(item_count) > size or bool_or(item_count > 1 and selected_rank is not null)
        )

        select
            clique_rank,
            size,
            code,
            is_covered or selected_rank is not null as is_covered,
            coalesce(clique_rank = selected_rank, false) as is_selected,
            iteration + 1 as iteration
        from clique_items
        where clique_rank = selected_rank or clique_rank not in (select clique_rank from discarded)
    )
)

select
    cliques.grp,
    {% if selected_bundles %}
    (select count(*) from {{ selected_bundles }} as earlier where earlier.grp = cliques.grp)::integer +
    {% endif %}
    (row_number() over (partition by cliques.grp order by cliques.clique_rank))::integer as rank,
    cliques.codes,
    cliques.support,
    cliques.strength,
    cliques.adjusted_lift
from cliques
where cliques.clique_rank in (select clique_rank from iterations where is_selected)
qualify rank <= {{ max_bundles }}
