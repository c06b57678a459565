{#- Expressions on bitmaps and masks. `apriori_sql/counting/__init__.py` defines the terms.
    A bitmap word is a HUGEINT with 127 usable bits, which is counted 1.5 times as fast as two BIGINTs. -#}

{#- The word that contains a bit: bit 130 is in word 1. -#}
{% macro get_word_index(bit_index) -%}
{{ bit_index }} // 127
{%- endmacro %}

{#- That word with only this bit set: bit 130 gives 1 << 3. -#}
{% macro get_bit_mask(bit_index) -%}
1::hugeint << ({{ bit_index }} % 127)
{%- endmacro %}

{#- The number of set bits in a chunk. In `word_expression`, # stands for the index of a word, as in 'word_#'. -#}
{% macro count_bits(word_indexes, word_expression) -%}
{% for index in word_indexes -%}
bit_count({{ word_expression | replace('#', index) }})::smallint{{ '\n        + ' if not loop.last }}
{%- endfor %}
{%- endmacro %}

{#- If a whole projected database fits in one chunk, `counting/words_from_lists.sql` gives that chunk the id -1. -#}
{% macro is_only_chunk(bitmap) -%}
{{ bitmap }}.chunk_id < 0
{%- endmacro %}

{#- The number of transactions that are in both chunks. Each bit represents `weight` identical transactions. -#}
{% macro count_shared_transactions(first, second, word_indexes) -%}
{{ first }}.weight * ({{ count_bits(word_indexes, first ~ '.word_# & ' ~ second ~ '.word_#') }})
{%- endmacro %}

{#- An item's bit in the column mask_<mask_index>, or 0 if its bit is in another column. A column has 63 bits, so the
    item with frequency_rank 65 gives 0 for mask_0 and 1 << 2 for mask_1. -#}
{% macro get_mask_bit(frequency_rank, mask_index) -%}
{% if mask_index -%}
case when {{ frequency_rank }} // 63 = {{ mask_index }} then 1::bigint << ({{ frequency_rank }} % 63) else 0 end
{%- else -%}
case when {{ frequency_rank }} < 63 then 1::bigint << {{ frequency_rank }} else 0 end
{%- endif %}
{%- endmacro %}

{#- Whether two masks have a bit in common. Each argument is a column name without its index, as in 'baskets.mask_'. -#}
{% macro has_common_bit(first, second, mask_indexes) -%}
({% for index in mask_indexes %}({{ first }}{{ index }} & {{ second }}{{ index }}){{ ' | ' if not loop.last }}{% endfor %}) != 0
{%- endmacro %}

{#- The narrowest type for ranks below `rank_count`. -#}
{% macro choose_rank_type(rank_count) -%}
{{ 'smallint' if rank_count < 32768 else 'integer' }}
{%- endmacro %}

{#- Two 32-bit integers as one BIGINT, so that a join or a sort has a single key. -#}
{% macro pack_key(high, low) -%}
{{ high }}::bigint * 4294967296 + {{ low }}
{%- endmacro %}
