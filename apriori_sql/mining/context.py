"""The state that every step of a run receives."""

from dataclasses import dataclass

from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import Session
from apriori_sql.mining.limits import Limits
from apriori_sql.mining.search import SearchFunction
from apriori_sql.options.mining import MineOptions
from apriori_sql.transactions.constraints import ItemConstraints
from apriori_sql.transactions.transaction_set import TransactionSet


@dataclass(frozen=True)
class MiningContext:
    """A run's session, data and settings. `constraints` is None if no option names an item.

    A probe is a preliminary run on a copy of the context that has other `options` or `limits`.
    """

    db: Session
    tuning: Tuning
    transactions: TransactionSet
    search: SearchFunction
    options: MineOptions
    limits: Limits
    constraints: ItemConstraints | None

    @property
    def has_groups(self) -> bool:
        return bool(self.transactions.by)

    def choose_product_type(self, factor: int) -> str:
        """Return the narrowest SQL integer type in which any support count times `factor` cannot overflow."""
        return "bigint" if self.transactions.statistics.transaction_count * factor < 2**63 else "hugeint"
