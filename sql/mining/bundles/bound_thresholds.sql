-- Input:  candidates (grp, bound), where bound is an upper bound on bundle strength; test_fraction.
-- Output: one row per group; threshold is the (1 - test_fraction) quantile of bound.
-- Candidates with bound >= threshold are tested in this round.
select grp, quantile_disc(bound, {{ 1 - test_fraction }}::double) as threshold
from {{ candidates }}
group by grp
