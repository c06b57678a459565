"""Layout detection: score candidate plans on a sample of a file, and select one."""
