-- Apriori's loop: repeat steps 2 to 4, one level per iteration, until no candidate is left.
-- Input:  initial_level and initial_bitmaps: the nodes and tidsets of some equivalence classes of one level;
--         next_level: steps 2 to 4, as a query on the CTEs current_level and current_bitmaps;
--         next_bitmaps: a query on current_bitmaps for the tidsets of the CTE joinable_nodes;
--         next_node_id, the first unused id; max_depth, the last level to count;
--         optional tuning, with remaining_capacity and counts_itemsets.
-- Output: one row per frequent itemset of a later level, as a node of the search tree.
-- An iteration passes two tables to the next, but a recursive CTE has only one. So each of its rows contains either an
-- `itemset` struct or a `bitmap` struct.
-- With tuning, the loop pauses at a level that is too large for one batch, or that may exceed remaining_capacity.
with recursive iterations as (
    (
        select itemset, null as bitmap from {{ initial_level }} as itemset
        union all
        select null as itemset, bitmap from {{ initial_bitmaps }} as bitmap
    )
    union all
    (
        with current_level as not materialized (select unnest(itemset) from iterations where itemset is not null),

        current_bitmaps as not materialized (select unnest(bitmap) from iterations where bitmap is not null),

        next_level as materialized (select * from {{ next_level }}),

        -- counted_at times each level. Of DuckDB's functions, only uuidv7() reads the clock while a statement runs.
        stop_condition as (
            select
                epoch(uuid_extract_timestamp(uuidv7())) as counted_at,
                {% if tuning %}
                {{ estimate_batch_count(tuning) }} > 1
                {% if counts_itemsets %}
                or sum(pow(2, least(perfect_extension_count, 900))) > {{ remaining_capacity }}
                {% endif %}
                or max(node_id) >= {{ next_node_id + remaining_capacity }} as is_paused
                {% else %}
                count(*) = 0 as is_paused
                {% endif %}
            from next_level
        ),

        new_nodes as materialized (select next_level.*, stop_condition.* from next_level cross join stop_condition),

        joinable_nodes as (
            select * from new_nodes where join_partner_count > 0 and level < {{ max_depth }} and not is_paused
        )

        select itemset, null as bitmap from new_nodes as itemset
        union all
        select null as itemset, bitmap from {{ next_bitmaps }} as bitmap
    )
)

select unnest(itemset) from iterations where itemset.node_id >= {{ next_node_id }}
