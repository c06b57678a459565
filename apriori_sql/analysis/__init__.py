"""The commands that use a stored run: listings, summary, explain, evidence, recommend and evaluate."""
