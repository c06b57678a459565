-- Input:  known_items (item, label); texts, a SQL list of the user's texts; patterns, a parallel list of LIKE patterns,
--         NULL for a text without wildcards; value_equality, a condition for items that are not text; ignores_case.
-- Output: one row per text and item that it matches.
-- A pattern matches items and labels. Any other text is compared in this order, and the first comparison that matches
-- an item is used: the item as text; the label; both, as in `T-shirt (10133)`; the value (1.50 matches 1.5); and, with
-- `ignores_case`, the item in another case.
with _apriori_known as (
    select distinct item, label from {{ known_items }}
),

_apriori_requested as (
    select distinct
        unnest({{ texts }}::varchar[]) as requested_text,
        unnest({{ patterns }}::varchar[]) as pattern
),

_apriori_matches as (
    {% for condition in [
        'requested.requested_text = known.item::varchar',
        'requested.requested_text = known.label',
        "requested.requested_text = known.label || ' (' || known.item::varchar || ')'",
        value_equality,
        ignores_case and normalize_spelling('requested.requested_text') ~ ' = ' ~ normalize_spelling('known.item::varchar')
    ] if condition %}
    select requested.requested_text, requested.pattern, known.item, {{ loop.index }} as match_rank
    from _apriori_requested as requested
    inner join _apriori_known as known on {{ condition }}
    where requested.pattern is null
    union all
    {% endfor %}
    select requested.requested_text, requested.pattern, known.item, 1 as match_rank
    from _apriori_requested as requested
    inner join _apriori_known as known
        on known.item::varchar like requested.pattern escape '^' or known.label like requested.pattern escape '^'
    where requested.pattern is not null
)

select distinct requested_text, pattern, item
from _apriori_matches
qualify match_rank = min(match_rank) over (partition by requested_text, pattern)
