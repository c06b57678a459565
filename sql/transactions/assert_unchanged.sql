-- Input:  totals, from `item_count_totals.sql`; digest, the value that it had when the script was recorded.
-- Output: no rows. Raises an error if the digest differs, because the later statements are valid only for that source.
select error('The source is not the one that this script recorded, or DuckDB is another version. Mine again.') as digest_error
from {{ totals }}
where digest is distinct from {{ digest }}
