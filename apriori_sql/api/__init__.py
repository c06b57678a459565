"""The public functions. Each parses its options, opens the database, and calls the layer that does the work."""
