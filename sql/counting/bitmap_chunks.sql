-- Input:  words (prefix_id, node_id, chunk_id, weight, index_in_chunk, bits); chunk_width; optional weight_unit.
-- Output: one row per node and chunk of its bitmap, with the words pivoted into the columns word_0, word_1, ...
select
    prefix_id,
    node_id,
    chunk_id::integer as chunk_id,
    {% for index in range(chunk_width) %}
    bit_or(case when index_in_chunk = {{ index }} then bits else 0 end) as word_{{ index }},
    {% endfor %}
    weight{{ ' * %d as weight' % weight_unit if weight_unit }}
from {{ words }} as words
group by prefix_id, node_id, chunk_id, words.weight
