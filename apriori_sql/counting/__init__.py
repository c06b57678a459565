"""Support counting and its optimizations. This package does not decide which itemsets are frequent, or form rules.

Terms, here and in `sql/counting/`:

rank, frequency_rank
    An item's index by ascending support, and by descending support: see `apriori/frequent_items.sql`. Their sum is
    the same for all items of a group. It is called `last_rank`, and identifies the group.
prefix item, extension
    The rarest item of an itemset, identified by its rank; and a more frequent item that is added to it.
projected database
    The baskets that contain a prefix item, reduced to its extensions.
mask
    A basket as bits, one per item: the columns mask_0, mask_1, ... have 63 bits each, indexed by frequency_rank.
bitmap
    An itemset's tidset as bits, one per basket of its prefix item's projected database.
word, chunk
    127 bits of a bitmap; and a table row with up to 16 words. Each bit of a chunk represents `weight` transactions.
"""
