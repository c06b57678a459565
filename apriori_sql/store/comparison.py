"""Opens a stored comparison: the record that `compare` wrote, and its table NAME_contrasts."""

from dataclasses import dataclass

from apriori_sql.db.catalog import Catalog
from apriori_sql.db.session import SqlRelation
from apriori_sql.errors import AprioriError
from apriori_sql.options.comparing import CompareOptions
from apriori_sql.store.records import RunRecord


@dataclass(frozen=True)
class ComparisonSizes:
    """The total weight of each side. The field names are stored in `origin["comparison"]`."""

    target: int
    other: int
    # True if another contrast would have passed after --max-contrasts.
    has_reached_limit: bool


class StoredComparison:
    def __init__(self, catalog: Catalog, record: RunRecord) -> None:
        self.db, self.catalog, self.record, self.name = catalog.db, catalog, record, record.name
        self.options = CompareOptions.restore(record.options)
        self.sizes = ComparisonSizes(**record.origin["comparison"])

    def get_table(self, suffix: str) -> SqlRelation:
        table = self.name.with_suffix(suffix)
        if not self.catalog.get_entry(table):
            raise AprioriError(f"{table.display_name} has been dropped. Run `compare` again.")
        return SqlRelation(table.qualified_sql)
