-- Input:  scored_pairs (item_id, related_id, support, score); max_rank.
-- Output: one row for each of an item's max_rank best pairs, with its rank. Ties go to the related item that sorts first.
-- max(score, n) finds an item's cutoff with a heap, so that only the pairs that reach it are sorted.
with scored as materialized (
    select item_id, related_id, support, score from {{ scored_pairs }}
),

cutoffs as (
    select item_id, max(score, {{ max_rank }})[-1] as min_score from scored group by item_id
)

select scored.*, (row_number() over (partition by scored.item_id order by scored.score desc, scored.related_id asc))::integer as rank
from scored
inner join cutoffs on scored.item_id = cutoffs.item_id and scored.score >= cutoffs.min_score
qualify rank <= {{ max_rank }}
