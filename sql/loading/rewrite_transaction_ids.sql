-- Input:  target, the table to append to; key_columns (Column objects), whose aliases are expressions over its columns.
-- Output: no rows. Every stored row gets the compound id.
alter table {{ target }} alter column transaction_id type varchar using {{ build_transaction_id(key_columns) }}
