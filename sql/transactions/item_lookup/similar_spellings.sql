-- Input:  known_items (item, label); text, which the user typed.
-- Output: one row per item or label, at most 200: first those that contain `text`, then the most similar ones.
with spellings as (
    select distinct unnest([item::varchar, label]) as spelling
    from {{ known_items }}
)

select spelling
from spellings
where spelling is not null
order by
    contains(lower(spelling), lower({{ text | literal }})) desc,
    jaro_winkler_similarity(lower(spelling), lower({{ text | literal }})) desc,
    spelling asc
limit 200
