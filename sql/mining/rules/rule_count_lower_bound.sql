-- Input:  nodes (support, path, perfect_codes); items (code, support, transactions); min_confidence; max_size.
-- Output: one row; rule_count is a lower bound on the number of confident rules, found without antecedent supports.
-- In a rule of a node, each path item is on one of two sides, and each perfect extension is on one side or absent.
-- That gives 2^len(path) * 3^len(perfect_codes) assignments, minus those that leave a side empty.
with nodes as (
    select
        len(nodes.path) as path_size,
        pow(3, least(len(nodes.perfect_codes), 100)) as assignments,
        pow(2, least(len(nodes.perfect_codes), 100)) as subsets,
        {{ meets_threshold('nodes.support', 'rarest.transactions', min_confidence) }} as is_confident_from_any,
        {{ meets_threshold('nodes.support', 'rarest.support', min_confidence) }} as is_confident_from_rarest
    from {{ nodes }} as nodes
    inner join {{ items }} as rarest on nodes.path[1] = rarest.code
    where len(nodes.path) + len(nodes.perfect_codes) <= {{ max_size }}
)

select
    coalesce(sum(case
        -- The support of any antecedent is at most the group's transaction count.
        when is_confident_from_any then pow(2, path_size) * assignments - 2 * subsets
        -- The support of an antecedent that contains the rarest item is at most that item's support.
        when is_confident_from_rarest then pow(2, path_size - 1) * assignments - subsets
        -- A rule whose antecedent contains the whole path has a confidence of 1.
        else assignments - subsets
    end), 0) as rule_count
from nodes
