"""Recognize the files that a table already holds, by the digests in its comment."""

from bisect import insort
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

# The SHA-256 of each file of a source.
type FileDigests = dict[Path, str]

# The number of hexadecimal digits of a digest that are stored.
DIGEST_LENGTH = 20


def select_new_files(digests: FileDigests, stored_digests: set[str]) -> FileDigests:
    """Return the entries of `digests` that `stored_digests` does not cover.

    An older table has one digest for a Parquet directory. It covers all the files or, if the directory has grown,
    the oldest ones.
    """
    if not stored_digests:
        return digests
    if _combine_digests(sorted(digests.values())) in stored_digests:
        return {}
    new_files = {path: digest for path, digest in digests.items() if digest[:DIGEST_LENGTH] not in stored_digests}
    paths = sorted(new_files, key=lambda path: path.stat().st_mtime_ns) if len(new_files) > 1 else []
    oldest_digests: list[str] = []
    for file_count, path in enumerate(paths, 1):
        insort(oldest_digests, new_files[path])
        if _combine_digests(oldest_digests) in stored_digests:
            return {path: new_files[path] for path in sorted(paths[file_count:])}
    return new_files


def _combine_digests(sorted_digests: Iterable[str]) -> str:
    return sha256("".join(sorted_digests).encode()).hexdigest()[:DIGEST_LENGTH]
