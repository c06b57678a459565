-- Input:  counts (itemset, support), of one partition, where `itemset` is a rowid of the task's copy of `itemsets`;
--         itemsets (itemset), where `itemset` is the driver's id.
-- Output: one row per row of `counts`, with the driver's id.
select itemsets.itemset, counts.support
from {{ counts }} as counts
inner join {{ itemsets }} as itemsets on counts.itemset = itemsets.rowid
