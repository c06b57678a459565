"""Load files into a table of transactions: parse, detect the layout, convert to long rows, clean and store."""
