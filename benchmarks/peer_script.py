"""What a pandas user would write to get from a long CSV file to a CSV file of rules. It prints the itemset count.

Usage: peer_script.py rusket|mlxtend INPUT TRANSACTION_COLUMN ITEM_COLUMN MIN_COUNT MIN_CONFIDENCE OUTPUT
"""

import sys

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

library, input_path, transaction_column, item_column, min_count, min_confidence, output_path = sys.argv[1:]
frame = pd.read_csv(input_path, usecols=[transaction_column, item_column])
rows, transaction_ids = pd.factorize(frame[transaction_column])
columns, item_names = pd.factorize(frame[item_column])
matrix = csr_matrix((np.ones(len(rows), dtype=bool), (rows, columns)))
# Both libraries take a fraction. Half a transaction less keeps rounding from changing the count.
min_support = (int(min_count) - 0.5) / len(transaction_ids)
if library == "rusket":
    from rusket import association_rules, fpgrowth

    itemsets = fpgrowth(matrix, min_support=min_support, column_names=item_names.tolist())
else:
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    onehot = pd.DataFrame.sparse.from_spmatrix(matrix, columns=item_names)
    itemsets = fpgrowth(onehot, min_support=min_support, use_colnames=True)
rules = association_rules(itemsets, len(transaction_ids), metric="confidence", min_threshold=float(min_confidence))
rules.to_csv(output_path)
print(len(itemsets))
