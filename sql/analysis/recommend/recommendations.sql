-- Input:  basket_recommendations (id columns, global_ranks); candidates; group_ids (grp, group_0, ...);
--         labels (item, label), given only with --label; id_columns, which maps working to user column names.
-- Output: one row per basket and recommended item, with its reason. This is NAME_recommendations.
with details as (
    select
        candidates.global_rank,
        {{ list_columns(group_columns, 'grps') }}candidates.item,
        {% if labels %}
        labels.label,
        {% endif %}
        candidates.confidence,
        candidates.lift,
        candidates.support,
        candidates.antecedent,
        candidates.reason
    from {{ candidates }} as candidates
    inner join {{ group_ids }} as grps on candidates.grp = grps.grp
    {% if labels %}
    inner join {{ labels }} as labels on candidates.item = labels.item
    {% endif %}
)

select
    {% if id_columns | length > 1 %}
    struct_pack(
        {% for column, name in id_columns.items() %}
        {{ name | identifier }} := recommended.{{ column }}{{ ',' if not loop.last }}
        {% endfor %}
    ) as transaction_id,
    {% else %}
    recommended.{{ id_columns | first }} as transaction_id,
    {% endif %}
    recommended.rank,
    {{ name_group_columns(by, 'details') }}details.* exclude ({{ list_columns(group_columns) }}global_rank)
from (
    select
        {{ list_columns(id_columns) }}unnest(global_ranks) as global_rank,
        generate_subscripts(global_ranks, 1)::integer as rank
    from {{ basket_recommendations }}
) as recommended
inner join details on recommended.global_rank = details.global_rank
