-- Input:  the connection's settings.
-- Output: one row with the transaction id, whether the configuration is locked, the resource limits and the version.
select
    current_transaction_id() as transaction_id,
    current_setting('lock_configuration') as is_locked,
    current_setting('threads') as threads,
    current_setting('memory_limit') as memory_limit,
    version() as version
