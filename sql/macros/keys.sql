{#- An itemset's key is the XOR of its items' hashes, so key({a, c}) = key({a, b, c}) XOR hash(b).
    Itemsets are then joined on one integer. Keys can collide, so callers must check for collisions. -#}

{% macro hash_item(item, seed) -%}
hash(xor(hash({{ item }}), {{ seed }}::ubigint))
{%- endmacro %}

{% macro hash_itemset(items, seed) -%}
list_bit_xor(list_transform({{ items }}, lambda member: {{ hash_item('member', seed) }}))
{%- endmacro %}

{#- Two non-negative 32-bit integers as one bigint join key: high * 2^32 + low. These keys cannot collide. -#}
{% macro pack_pair(high, low) -%}
{{ high }}::bigint * 4294967296 + {{ low }}
{%- endmacro %}
