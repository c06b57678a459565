"""Validate and sample a text file, and provide it to DuckDB as UTF-8 with uniform line endings."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import IO

from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.loading.digests import FileDigests
from apriori_sql.loading.errors import make_parse_error

MAX_LINE_LENGTH = 4_000_000
# The sample has this many leading rows, or fewer if they are long, so that detection takes a constant time.
SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 300_000
_MIN_SAMPLE_LINES = 30
# The number of evenly spaced segments that are sampled after the start of the file.
_SEGMENT_COUNT = 10
_BLOCK_SIZE = 1 << 18
# Concatenated files can have a byte-order mark at the start of each part.
_BOM = "\ufeff"
_ENCODING_HINT = (
    "give the file's --encoding. Excel on Windows uses cp1252 (Western Europe, the Americas), cp1250 (Central Europe), "
    "cp1251 (Cyrillic), cp1253 (Greek), cp1254 (Turkish), cp1255 (Hebrew), cp1256 (Arabic), cp1257 (Baltic), "
    "cp1258 (Vietnamese), cp874 (Thai), gbk (mainland China), cp950 (Taiwan, Hong Kong), cp932 (Japan), cp949 (Korea), "
    "or utf-16 for Unicode Text."
)


def make_temp_path(temp_directory: Path) -> Path:
    """Return a path in `temp_directory` that no file has yet."""
    return temp_directory / f"copy-{len(list(temp_directory.iterdir()))}"


def escape_glob(path: Path) -> str:
    """Return a glob that matches only `path`. DuckDB treats every path as a glob."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute()))


def quote_cell(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


class _BlockSampler:
    """Keeps the head of a text, evenly spaced blocks after it, and its last block. Each block has whole lines."""

    def __init__(self) -> None:
        self.head = self.last_block = ""
        # True if a double quote occurs after the head.
        self.has_later_quotes = False
        self._middle_blocks: list[str] = []
        self._stride, self._block_count = 1, 0

    def add_block(self, block: str) -> None:
        has_few_lines = len(self.head) < MAX_LINE_LENGTH and self.head.count("\n") < _MIN_SAMPLE_LINES
        if len(self.head) < _SAMPLE_CHARACTERS or has_few_lines:
            self.head += block
            return
        self.has_later_quotes |= '"' in block
        # The previous block is now known not to be the last. The text's length is unknown, so keep every stride-th
        # block, and double the stride whenever there are too many.
        if self._block_count % self._stride == 0:
            self._middle_blocks.append(self.last_block)
        if len(self._middle_blocks) > _SEGMENT_COUNT:
            self._middle_blocks, self._stride = self._middle_blocks[::2], 2 * self._stride
        self.last_block, self._block_count = block, self._block_count + 1

    def list_lines(self) -> list[str]:
        return "".join([self.head, *self._middle_blocks, self.last_block]).rstrip("\n").split("\n")


class TextFile:
    """A text file, which the constructor scans once. `path` is the original if DuckDB can read that, or else a copy.

    `head_lines` are its first lines, and `later_lines` are segments of the rest, ending with its last line.
    `is_sample_complete` is True if `head_lines` is the whole file. `digests` has the SHA-256 of the decoded text.
    """

    # The number of leading lines that a removed code fence occupied.
    fence_line_count = 0

    def __init__(
        self, path: Path, display_name: str, temp_directory: Path, encoding: str | None = None, is_json: bool = False
    ) -> None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise UsageError(f"There is no --encoding {encoding!r}. Try cp1252, latin-1 or utf-16.") from None
        self.path, self.display_name, self.temp_directory, self._is_json = path, display_name, temp_directory, is_json
        self._codec = codecs.lookup(encoding or "utf-8").name
        with path.open("rb") as binary_file:
            self.is_gzip = binary_file.read(2) == b"\x1f\x8b"

        if self._scan_file() or self._codec != "utf-8":
            with self._open_file() as file:
                self.path = self._write_copy(block.replace(_BOM, "") for block in self._read_blocks(file))
            self._codec, self.is_gzip = "utf-8", False

    def _scan_file(self) -> bool:
        """Validate, hash and sample the text in one pass. Return True if DuckDB needs a normalized copy of it."""
        digest, sampler = sha256(), _BlockSampler()
        has_unsupported_bom = False
        with self._open_file() as file:
            for raw_block in self._read_blocks(file):
                block = raw_block.replace(_BOM, "")
                # DuckDB skips one byte-order mark at the start of a CSV file, and none in JSON, which starts with a
                # bracket.
                skipped_bom_count = int(not sampler.head and raw_block[0] == _BOM and block[:1] not in "[{")
                has_unsupported_bom |= len(raw_block) - len(block) > skipped_bom_count
                digest.update(block.encode(errors="replace"))
                sampler.add_block(block)
            # `newlines` lists the line endings that were read. DuckDB needs a single type, LF or CRLF.
            has_unsupported_newlines = getattr(file, "newlines", None) not in (None, "\n", "\r\n")
        self.digests: FileDigests = {self.path: digest.hexdigest()}
        self._head_quote_count, self._has_later_quotes = sampler.head.count('"'), sampler.has_later_quotes
        lines = sampler.list_lines()
        self._select_sample_lines(lines, sampler.head.count("\n") if sampler.last_block else len(lines))
        return has_unsupported_bom or has_unsupported_newlines

    def _select_sample_lines(self, lines: list[str], contiguous_count: int) -> None:
        """Sample `lines`, of which the first `contiguous_count` are consecutive lines from the start of the file."""
        lines_in_budget = _SAMPLE_CHARACTERS * len(lines) // (sum(map(len, lines)) + 1)
        sample_size = min(max(lines_in_budget, _MIN_SAMPLE_LINES), SAMPLE_ROWS)
        self.is_sample_complete = len(lines) <= min(2 * sample_size, contiguous_count)
        self.head_lines = lines if self.is_sample_complete else lines[: min(sample_size, contiguous_count)]
        remaining, segment_size = lines[len(self.head_lines) :], sample_size // _SEGMENT_COUNT
        segment_ends = reversed(range(len(remaining), 0, -max(len(remaining) // _SEGMENT_COUNT, segment_size)))
        self.later_lines = [line for end in segment_ends for line in remaining[max(end - segment_size, 0) : end]]

    @property
    def reader_settings(self) -> dict[str, object]:
        """The `file` input of the templates that call read_csv or read_json."""
        return {
            "path": escape_glob(self.path),
            "compression": "gzip" if self.is_gzip else "uncompressed",
            "max_line_size": MAX_LINE_LENGTH,
            # For a large file, a smaller buffer gives row groups so short that DuckDB writes them twice.
            "buffer_size": MAX_LINE_LENGTH * (8 if self.path.stat().st_size > MAX_LINE_LENGTH else 4),
        }

    def has_quotes(self, skip: int = 0) -> bool:
        """Return True if a double quote occurs after the first `skip` lines."""
        skipped_quote_count = sum(line.count('"') for line in self.head_lines[:skip])
        return self._has_later_quotes or self._head_quote_count > skipped_quote_count

    def read_lines(self, errors: str = "strict") -> Iterator[tuple[int, str]]:
        """Yield the number and text of each line."""
        with self._open_file(errors) as file:
            for line_number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH + 1), ""), 1):
                yield line_number, line.lstrip(_BOM).rstrip("\n")

    def find_line(self, predicate: Callable[[str], object], start: int = 1) -> int:
        """Return the number of the first line from `start` that satisfies `predicate`, or `start` if none does.

        This reads the file again, so call it only to report an error.
        """
        with suppress(UnicodeError):
            for line_number, line in self.read_lines("replace"):
                if line_number >= start and predicate(line):
                    return line_number
        return start

    def copy_with_lines(self, lines: Iterable[str]) -> TextFile:
        """Return a temporary file that contains `lines` and has this file's display name."""
        return TextFile(self._write_copy(f"{line}\n" for line in lines), self.display_name, self.temp_directory)

    def make_line_error(self, line_number: int, cause: str, remedy: str = "Fix or remove that line.") -> AprioriError:
        return make_parse_error(self.display_name, f"line {line_number:,}", cause, remedy)

    def _open_file(self, errors: str = "strict") -> IO[str]:
        if self.is_gzip:
            return gzip.open(self.path, "rt", encoding=self._codec, errors=errors)
        return self.path.open(encoding=self._codec, errors=errors)

    def _write_copy(self, chunks: Iterable[str]) -> Path:
        copy_path = make_temp_path(self.temp_directory)
        with copy_path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            file.writelines(chunks)
        return copy_path

    def _read_blocks(self, file: IO[str]) -> Iterator[str]:
        """Yield validated blocks of whole lines. JSON is often one line, so MAX_LINE_LENGTH does not apply to it."""
        try:
            while block := file.read(_BLOCK_SIZE):
                rest_of_line = file.readline(MAX_LINE_LENGTH)
                if len(block) - block.rfind("\n") + len(rest_of_line) > MAX_LINE_LENGTH + 2 and not self._is_json:
                    line_number = self.find_line(lambda line: len(line) > MAX_LINE_LENGTH)
                    cause = f"it is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                    raise self.make_line_error(line_number, cause, "Save a row for each item.")
                block += rest_of_line
                if "\0" in block:
                    # Many zero bytes suggest UTF-16.
                    remedy = f"Remove it, or {_ENCODING_HINT}" if block.count("\0") > len(block) / 10 else "Remove it."
                    raise self.make_line_error(self.find_line(lambda line: "\0" in line), "it has a zero byte", remedy)
                yield block
        except UnicodeError:
            line_number = self.find_line(lambda line: "\ufffd" in line)
            cause = f"it is not {self._codec.upper()} text"
            raise self.make_line_error(line_number, cause, f"Fix it, or {_ENCODING_HINT}") from None
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise AprioriError(
                f"{self.display_name} is a corrupt or incomplete gzip file ({error}). Download or copy it again."
            ) from None
