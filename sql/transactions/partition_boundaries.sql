-- Input:  rows (key_0); quantiles, a list of fractions; sample_interval, to sample one transaction in that many.
-- Output: one row. `boundaries` lists the ids at those quantiles, which split the rows into partitions of similar size.
select coalesce(quantile_disc(key_0, {{ quantiles }}), []) as boundaries
from {{ rows }}
where hash(key_0) % {{ sample_interval }} = 0
