-- Input:  related (NAME_related); by; group_condition; optional min_lift.
-- Output: one row per related item that may be recommended, with the group columns as group_0, group_1, ...
-- exact_score is the score as an integer, so that a sum does not depend on the order of its terms. A score is below 32.
select
    {{ number_group_columns(by, 'related') }}related.item,
    related.related_item,
    related.confidence,
    related.lift,
    related.support,
    related.score,
    (related.score * 2 ^ 57)::bigint as exact_score
from {{ related }} as related
where {{ group_condition }}{{ ' and related.lift >= ' ~ min_lift | float | literal if min_lift }}
