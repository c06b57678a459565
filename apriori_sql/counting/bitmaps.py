"""Build tidset bitmaps over projected databases.

The baskets that contain a prefix item are renumbered 0..n-1. An itemset with that prefix item is an n-bit bitmap in
which bit i is set if basket i contains the itemset.

If all extensions of a prefix item have mask bits, it is "masked": its projected database is built from the masks, and
identical baskets merge. Otherwise it is built from the baskets' lists of ranks, one slice of the baskets at a time.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

from apriori_sql.counting.encoding import EncodedBaskets, slice_baskets
from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation


@dataclass(frozen=True)
class TidsetBitmaps:
    """`table` has one row per chunk: (prefix_id, node_id, chunk_id, word_0, word_1, ..., weight)."""

    table: SqlRelation
    chunk_width: int

    @property
    def word_indexes(self) -> range:
        return range(self.chunk_width)


class BitmapBuilder:
    def __init__(self, db: Session, tuning: Tuning, encoded: EncodedBaskets) -> None:
        self._db, self._tuning, self._encoded = db, tuning, encoded

    def build_item_bitmaps(self) -> TidsetBitmaps:
        """Return each item's bitmap over all the baskets of its group. The data must be dense."""
        db, encoded = self._db, self._encoded
        with db.temp_table_scope() as retained_tables:
            pairs = db.render_subquery("counting/empty_prefix_extensions", items=encoded.items)
            bitmaps = self._build_bitmaps(self._create_extensions(pairs), encoded.baskets, unmasked_basket_count=0)
            retained_tables.append(bitmaps.table)
        return bitmaps

    def build_pair_bitmaps(self, pairs: SqlRelation, min_extension_count: int) -> TidsetBitmaps:
        """Return the bitmap of each row of `pairs` (node_id, prefix_item, rank).

        A basket with fewer than `min_extension_count` extensions of a prefix item may be omitted from its bitmaps.
        """
        with self._db.temp_table_scope() as retained_tables:
            extensions = self._create_extensions(pairs)
            masked_extension_count, unmasked_basket_count = self._measure_projections(extensions)
            projected_masks = self._project_masks(extensions, min_extension_count) if masked_extension_count else None
            bitmaps = self._build_bitmaps(extensions, projected_masks, unmasked_basket_count)
            retained_tables.append(bitmaps.table)
        return bitmaps

    def _create_extensions(self, pairs: SqlRelation) -> SqlRelation:
        encoded = self._encoded
        return self._db.create_table(
            "counting/extensions",
            pairs=pairs,
            items=encoded.items,
            mask_indexes=encoded.mask_indexes,
            masked_item_count=encoded.masked_item_count,
            max_group_items=encoded.item_statistics.max_group_items,
        )

    def _measure_projections(self, extensions: SqlRelation) -> tuple[int, int]:
        """Return the number of masked extensions, and an upper bound on the baskets in all unmasked projections."""
        encoded = self._encoded
        if encoded.is_dense:
            return extensions.row_count, 0
        if not encoded.masked_item_count:
            return 0, encoded.item_statistics.occurrence_count
        return self._db.fetch_one("counting/projection_sizes", extensions=extensions, items=encoded.items)

    def _project_masks(self, extensions: SqlRelation, min_extension_count: int) -> SqlRelation:
        encoded = self._encoded
        strategy_logger.debug("bitmaps from masks" if encoded.is_dense else "bitmaps from masks of frequent items")
        return self._db.create_table(
            "counting/projected_masks",
            baskets=encoded.baskets,
            extensions=extensions,
            mask_indexes=encoded.mask_indexes,
            is_dense=encoded.is_dense,
            min_extension_count=min_extension_count,
            rank_count=encoded.item_statistics.rank_count,
            weight_unit=encoded.weight_unit,
        )

    def _build_bitmaps(
        self, extensions: SqlRelation, projected_masks: SqlRelation | None, unmasked_basket_count: int
    ) -> TidsetBitmaps:
        """Return the bitmaps of the masked and the unmasked `extensions`, in one table with one chunk width."""
        db, encoded = self._db, self._encoded
        slices = self._plan_slices(unmasked_basket_count)
        choices = db.fetch_all(
            "counting/choose_chunk_width",
            extensions=extensions,
            projected_masks=projected_masks,
            items=encoded.items,
            slice_count=len(slices),
        )
        digit_bits, chunk_width = choices[0] if choices else (1, 1)
        chunks = None
        if projected_masks:
            words = db.render_subquery(
                "counting/words_from_masks",
                projected_masks=projected_masks,
                extensions=extensions,
                mask_indexes=encoded.mask_indexes,
                digit_bits=digit_bits,
                chunk_width=chunk_width,
            )
            chunks = self._append_chunks(None, words, chunk_width)
        if unmasked_basket_count:
            chunks = self._append_unmasked_chunks(chunks, extensions, slices, chunk_width)
        assert chunks is not None
        return TidsetBitmaps(chunks, chunk_width)

    def _plan_slices(self, unmasked_basket_count: int) -> list[range]:
        """Split the tids into equal ranges, each with about `occurrences_per_slice` projected baskets."""
        basket_count = self._encoded.baskets.row_count
        slice_count = math.ceil(unmasked_basket_count / self._tuning.occurrences_per_slice)
        slice_count = max(min(slice_count, basket_count), 1)
        boundaries = [index * basket_count // slice_count for index in range(slice_count + 1)]
        return [range(start, stop) for start, stop in pairwise(boundaries)]

    def _append_unmasked_chunks(
        self, chunks: SqlRelation | None, extensions: SqlRelation, slices: list[range], chunk_width: int
    ) -> SqlRelation | None:
        db, statistics = self._db, self._encoded.item_statistics
        for slice_index, tids in enumerate(slices):
            strategy_logger.debug("bitmaps from slices" if slice_index else "bitmaps from lists")
            baskets = slice_baskets(db, self._encoded.baskets, tids)
            inputs = {"baskets": baskets, "extensions": extensions, "rank_count": statistics.rank_count}
            inputs["weight_unit"] = self._encoded.weight_unit
            projected_tids = db.create_table("counting/projected_tids", **inputs)
            words = db.render_subquery(
                "counting/words_from_lists",
                projected_tids=projected_tids,
                tids=tids,
                slice_index=slice_index,
                slice_count=len(slices),
                max_group_items=statistics.max_group_items,
                chunk_width=chunk_width,
                **inputs,
            )
            chunks = self._append_chunks(chunks, words, chunk_width)
            db.drop_tables(projected_tids)
        return chunks

    def _append_chunks(self, chunks: SqlRelation | None, words: SqlRelation, chunk_width: int) -> SqlRelation:
        inputs = {"words": words, "chunk_width": chunk_width, "weight_unit": self._encoded.weight_unit}
        return self._db.append_rows(chunks, "counting/bitmap_chunks", **inputs)
