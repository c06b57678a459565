"""The text of `apriori_sql/options/keywords.py`, from which type checkers and editors learn each function's options."""

from dataclasses import fields

from apriori_sql.options import analysis
from apriori_sql.options.base import get_option_type
from apriori_sql.options.loading import LoadOptions
from apriori_sql.options.mining import MineOptions

# The options of each, but for those that the function names itself.
KEYWORDS = {
    "Load": (LoadOptions, ()),
    "Mine": (MineOptions, ()),
    "Pair": (analysis.ListOptions, ()),
    "Set": (analysis.ItemsetListOptions, ()),
    "Rule": (analysis.RuleListOptions, ()),
    "Explain": (analysis.ExplainOptions, ()),
    "Evidence": (analysis.EvidenceOptions, ()),
    "Recommend": (analysis.RecommendOptions, ("basket", "baskets")),
    "Evaluate": (analysis.EvaluateOptions, ()),
    "Report": (analysis.ReportOptions, ()),
}
HEAD = '''"""Each function's keywords, for type checkers and editors. docs/generate.py writes this from the options."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

from apriori_sql.options.types import AnyPath, Item, Number, Source
'''


def keywords() -> str:
    text = HEAD
    for name, (options, left_out) in KEYWORDS.items():
        text += f"\n\nclass {name}Keywords(TypedDict, total=False):\n"
        for each in fields(options):
            accepts = get_option_type(each).accepts.replace("'", '"').replace("| None |", "|")
            text += "" if each.name in left_out else f"    {each.name}: {accepts} | None\n"
    return text
