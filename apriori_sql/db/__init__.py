"""The DuckDB layer: connections, the session that executes SQL, templates, quoting and the catalog."""
