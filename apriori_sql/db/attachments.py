"""`--attach`: attaches other databases read-only for one command, and keeps their targets out of all output."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import duckdb

from apriori_sql.db.errors import translate_errors
from apriori_sql.db.quoting import normalize_identifier, quote_identifier, quote_literal
from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError, DatabaseLockedError, UsageError
from apriori_sql.options.attachments import TARGET_PLACEHOLDER, Attachment

# DuckDB's error text may contain any part of a target, in any spelling, so a failed ATTACH never shows that text.
# The first of these phrases that it contains selects the explanation.
_CAUSES_BY_PHRASE = frozendict(
    {
        "database does not exist": "the target does not exist. Check its path.",
        "not a valid DuckDB database": "the target is not a DuckDB database. Give its type, as in sqlite:shop.db.",
        "file handle conflict": "this process already has the target open. Close it, or use that connection.",
        "Permission": "access to the target is denied. Check its permissions and enable_external_access.",
        "reserved name": "DuckDB reserves that name. Choose another NAME.",
        "xtension": "DuckDB cannot load the extension for this type of database. Install it with INSTALL in DuckDB.",
    }
)

# All connections of a DuckDB instance share its attachments. A command waits on this condition until no other command
# in the process uses one of its names, so it never reads another's target, or loses its own to another's DETACH.
_name_released = threading.Condition()
_reserved_names: set[bytes] = set()


@contextmanager
def attach_databases(db: Session, attachments: Sequence[Attachment]) -> Iterator[None]:
    """Attach each of `attachments` read-only during the block, and redact their targets from any error it raises."""
    with _reserve_names(attachments), ExitStack() as cleanup:
        for attachment in attachments:
            _check_name_is_unused(db, attachment.name)
            # Register the DETACH first, since Ctrl-C can arrive just after the ATTACH.
            cleanup.callback(_detach_database, db, attachment.name)
            _attach_database(db, attachment)
            db.script.add(f"-- Before the next statement, attach the source database read-only as {attachment.name}")
        try:
            yield
        except Exception as error:
            for attachment in attachments:
                _redact_target(error, attachment)
            raise


@contextmanager
def _reserve_names(attachments: Sequence[Attachment]) -> Iterator[None]:
    names = {normalize_identifier(attachment.name) for attachment in attachments}
    with _name_released:
        _name_released.wait_for(lambda: _reserved_names.isdisjoint(names))
        _reserved_names.update(names)
    try:
        yield
    finally:
        with _name_released:
            _reserved_names.difference_update(names)
            _name_released.notify_all()


def _check_name_is_unused(db: Session, name: str) -> None:
    for (database_name,) in db.fetch_sql("select database_name from duckdb_databases()"):
        if normalize_identifier(database_name) == normalize_identifier(name):
            raise UsageError(f"Cannot attach {name}: a database with that name is already open. Choose another NAME.")


def _attach_database(db: Session, attachment: Attachment) -> None:
    """Run ATTACH directly on the connection, because Session would log and record the statement."""
    statement = f"attach {quote_literal(attachment.target)} as {quote_identifier(attachment.name)} (read_only)"
    try:
        with translate_errors():
            db.connection.execute(statement).fetchall()
    except AprioriError as error:
        redacted_error = _make_attach_error(error, attachment.name)
    else:
        return
    # Raised outside the `except` clause, this error has no __context__ with DuckDB's text.
    raise redacted_error


def _make_attach_error(error: AprioriError, name: str) -> AprioriError:
    if isinstance(error, DatabaseLockedError):
        return DatabaseLockedError(f"Cannot attach {name}: another process holds it. Close it there and retry.")
    unknown_cause = (
        f"DuckDB raised {type(error.__cause__).__name__}, whose text is omitted because it may contain the target. "
        "To see it, run ATTACH with the same target in DuckDB."
    )
    cause = next((cause for phrase, cause in _CAUSES_BY_PHRASE.items() if phrase in str(error)), unknown_cause)
    return AprioriError(f"Cannot attach {name}: {cause}")


def _detach_database(db: Session, name: str) -> None:
    statement = f"detach database if exists {quote_identifier(name)}"
    try:
        db.connection.execute(statement).fetchall()
    except duckdb.Error:
        # An aborted transaction refuses every statement, but another cursor can still detach.
        with suppress(duckdb.Error), db.connection.cursor() as cursor:
            cursor.execute(statement).fetchall()


def _redact_target(error: BaseException | None, attachment: Attachment) -> None:
    """Replace the target in the message of `error` and of each exception in its chain."""
    # DuckDB reports a target without its type prefix, such as `sqlite:`, and makes a relative path absolute.
    target = (attachment.target.partition(":")[2] or attachment.target).lstrip("./~")
    while error and target not in attachment.name:
        error.args = tuple(
            argument.replace(target, TARGET_PLACEHOLDER) if isinstance(argument, str) else argument
            for argument in error.args
        )
        error = error.__cause__ or error.__context__
