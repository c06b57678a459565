-- Input:  matches, from `itemset_matches.sql`; has_customers; has_utility.
-- Output: one row per itemset that has a match, with its utility, its number of known customers, and the most matches
--         that one customer has. Each match with no customer counts separately: a, a, NULL, NULL, NULL give 1 and 2.
select
    itemset_id,
    {% if has_customers %}
    count(customer) as customer_count,
    max(case when customer is null then 1 else match_count end) as top_customer_count,
    {% endif %}
    {% if has_utility %}
    sum(utility) as utility
    {% endif %}
{% if has_customers %}
from (
    select itemset_id, customer, count(*) as match_count{{ ', sum(utility) as utility' if has_utility }}
    from {{ matches }}
    group by itemset_id, customer
)
{% else %}
from {{ matches }}
{% endif %}
group by itemset_id
