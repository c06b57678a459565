-- Input:  rows (item); max_rows.
-- Output: one row for each of the first max_rows items that are not NULL, as text.
select item::varchar as item from {{ rows }} where item is not null limit {{ max_rows }}
