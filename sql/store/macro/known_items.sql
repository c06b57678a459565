-- Input:  items (NAME_items); optional labels (item, label); optional ancestors (member).
-- Output: one row per label of an item that can lead to a recommendation, directly or through an ancestor.
select item, label from {{ items }}
{% if labels %}
union all
select item, label from {{ labels }}
{% endif %}
{% if ancestors %}
union all
select member as item, member as label from {{ ancestors }}
{% endif %}
