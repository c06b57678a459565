-- Discard most nodes of the search tree that cannot be a bundle: an itemset in which every pair is a link, meaning that
-- it is significantly more frequent than chance. This tests only two pairs per node; `cliques.sql` tests the others.
-- Input:  nodes (grp, support, path, perfect_codes), from `search/nodes.sql`; pairs (code_a, code_b, is_link);
--         partners (code, partners), each item with the list of items that it is linked to. Codes differ by group.
-- Output: one row per node whose last path item is linked to both the first and the previous path item.
--         `perfect_codes` keeps only the perfect extensions that are linked to the last path item.
-- Each item with a link is also linked to itself here, so that a path of one item passes.
with links as materialized (
    select unnest([{{ pack_pair('code_a', 'code_b') }}, {{ pack_pair('code_b', 'code_a') }}]) as pair_key
    from {{ pairs }}
    where is_link
    union all
    select {{ pack_pair('code', 'code') }} as pair_key from {{ partners }}
),

linked as (
    select nodes.*
    from {{ force_parallel_scan(nodes, 'support', 20000) }} as nodes
    semi join links on {{ pack_pair('nodes.path[1]', 'nodes.path[-1]') }} = links.pair_key
    semi join links as last_links
        on {{ pack_pair('coalesce(nodes.path[-2], nodes.path[1])', 'nodes.path[-1]') }} = last_links.pair_key
)

select
    linked.grp,
    linked.support,
    linked.path,
    list_filter(linked.perfect_codes, lambda code: list_contains(partners.partners, code)) as perfect_codes
from linked
inner join {{ partners }} as partners on linked.path[-1] = partners.code
