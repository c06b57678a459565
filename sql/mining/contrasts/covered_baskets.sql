-- Input:  baskets (item_ids); selections, the contrasts so far, each with its item_ids.
-- Output: one row per basket that contains the last contrast and none of the earlier ones.
select *
from {{ baskets }}
where
    {% for selection in selections | reverse %}
    {{ 'and not ' if not loop.first }}({% for item_id in selection.item_ids %}list_contains(item_ids, {{ item_id }}){{ ' and ' if not loop.last }}{% endfor %})
    {% endfor %}
