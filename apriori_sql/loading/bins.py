"""The cut points at which --bin and --cut divide a numeric column."""

from itertools import pairwise

from apriori_sql.db.session import Session
from apriori_sql.errors import UsageError
from apriori_sql.loading.sources import ParsedFile
from apriori_sql.options.loading import LayoutOptions, parse_binning

# The cut points of each column, keyed by its casefolded name.
type CutPoints = dict[str, list[float]]
# The 1-based position of a binned column among the item columns, its cut points, and its labels.
type ColumnBins = tuple[int, list[float], list[str]]


def compute_cut_points(
    db: Session, parsed_files: list[ParsedFile], options: LayoutOptions, stored_points: CutPoints
) -> CutPoints:
    """Return `stored_points`, plus the points of each new column in `options.cut` and `options.bin`.

    An append never changes stored points, so that a bin has the same range in all rows of the table.
    """
    cut_points = dict(stored_points)
    for binning in (*options.cut, *options.bin):
        column_name, numbers = parse_binning(binning)
        columns = [file.profile.find_column(column_name, "--bin or --cut") for file in parsed_files]
        name = columns[0].name.casefold()
        if binning in options.cut and cut_points.setdefault(name, numbers) != numbers:
            raise UsageError(f"The table has {column_name} cut at other points, and appends keep those. Use --replace.")
        if name not in cut_points:
            inputs = [(file.rows, column.index) for file, column in zip(parsed_files, columns, strict=True)]
            rows = db.fetch_all("loading/cut_points", columns=inputs, bin_count=int(numbers[0]))
            cut_points[name] = [point for (point,) in rows]
    return cut_points


def list_column_bins(parsed_file: ParsedFile, cut_points: CutPoints) -> list[ColumnBins]:
    names = (parsed_file.profile.names[index] for index in parsed_file.plan.all_item_indexes)
    return [
        (position, points, format_bin_labels(points))
        for position, name in enumerate(names, 1)
        if (points := cut_points.get(name.casefold())) is not None
    ]


def format_bin_labels(points: list[float]) -> list[str]:
    """Return a label for each bin: [13, 60] gives "under 13", "13 to <60" and "60 or more"."""
    bounds = [repr(float(point)).removesuffix(".0") for point in points]
    if not bounds:
        return ["any"]
    return [f"under {bounds[0]}", *(f"{low} to <{high}" for low, high in pairwise(bounds)), f"{bounds[-1]} or more"]
