"""Read any source into one snapshot of its transactions: baskets of integer item ids, and their statistics."""
