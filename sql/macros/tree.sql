{#- An aggregate over nodes of the search tree: the number of batches, as a fraction, that extending them needs.
    It is the largest of three ratios to a limit: the chunks that are stored, the pairs of chunks that are joined, and
    the candidates. The last two sums count each pair from both sides, hence the factor 2. -#}
{% macro estimate_batch_count(tuning) -%}
greatest(
            sum(chunk_count * sign(join_partner_count)) / {{ tuning.max_stored_chunks }},
            sum(chunk_count * join_partner_count) / {{ 2 * tuning.max_joined_chunks }},
            sum(join_partner_count) / {{ 2 * tuning.max_candidates }}
        )
{%- endmacro %}
