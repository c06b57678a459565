"""Public data sets whose answers other tools have computed."""

import csv

import duckdb
import pytest

import apriori_sql
from apriori_sql import load, mine

TWO_PART_KEY = {"transaction": ["Member_number", "Date"]}
TITANIC = {"column": ["Survived", "Pclass", "Sex", "Embarked"]}


@pytest.mark.parametrize(
    ("file", "read_options", "support", "confidence", "expected"),
    [
        ("groceries.csv", {}, 0.001, 0.5, (9835, 169, 13492, 5829, 5668)),
        ("groceries.csv", {}, 0.006, 0.25, (9835, 169, 747, 467, 463)),
        ("groceries.csv", {}, 0.01, 0.3, (9835, 169, 333, 125, 125)),
        ("Market_Basket_Optimisation.csv", {}, 0.003, 0.2, (7501, 119, 1443, 1364, 1347)),
        ("Groceries_dataset.csv", TWO_PART_KEY, 0.001, 0.1, (14963, 167, 750, 131, 131)),
        ("Groceries_dataset_semicolon.csv", TWO_PART_KEY, 0.001, 0.1, (14963, 167, 750, 131, 131)),
        ("BreadBasket_DMS.csv", {}, 0.005, 0.3, (9531, 95, 125, 39, 39)),
        ("basket_analysis.csv", {}, 0.1, 0.5, (999, 16, 169, 97, 97)),
        ("titanic.csv", TITANIC, 0.05, 0.8, (891, 10, 76, 36, 34)),
        ("data_transaksi.xlsx", {}, 0.05, 0.5, (56, 65, 113, 250, 166)),
        ("fruithut.txt.gz", {}, 0.002, 0.3, (181970, 1265, 1030, 193, 193)),
        ("adult_baskets.csv.gz", {}, 0.05, 0.9, (48842, 115, 8496, 20212, 14010)),
        ("online_retail.csv.gz", {"case": "keep"}, 0.01, 0.5, (25900, 4070, 1087, 375, 359)),
        ("online_retail.csv.gz", {}, 0.01, 0.5, (25900, 3958, 1104, 379, 363)),
    ],
)
def test_each_file_gives_its_known_counts(con, data, file, read_options, support, confidence, expected):
    run = mine(con, file=data / file, min_support=support, min_confidence=confidence, **read_options)
    one_consequent_count = len(run.rules.filter("len(consequent) = 1"))
    assert (
        run.transactions,
        run.record.distinct_items,
        run.itemset_count,
        run.rule_count,
        one_consequent_count,
    ) == expected


@pytest.mark.parametrize("name", ["chess", "mushroom", "retail", "T10I4D100K", "connect"])
def test_fimi_counts(con, data, name):
    load(con, data / f"{name}.dat.gz")
    with (data / "fimi_counts.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(name)]
    assert rows
    for row in rows:
        # The benchmark checks the largest.
        count_columns = {"closed": "closed", "maximal": "maximal"} | (
            {"all": "frequent"} if int(row["frequent"]) < 2e6 else {}
        )
        for keep, column in count_columns.items():
            assert mine(con, min_count=row["min_count"], keep=keep, rules=False).itemset_count == int(row[column])


@pytest.fixture(scope="module")
def groceries(data):
    with duckdb.connect() as con:
        load(con, data / "groceries.csv")
        con.read_csv(str(data / "groceries_taxonomy.csv")).create("taxonomy")
        yield con


@pytest.mark.parametrize(
    ("options", "itemsets", "rules"),
    [
        ({"keep": "closed"}, 13464, None),
        ({"keep": "maximal"}, 7794, None),
        ({"keep": "generators"}, 13464, None),
        ({"max_size": 3}, 9969, None),
        ({"consequent_from": "whole milk"}, None, 2679),
        ({"consequent_has": "whole milk", "max_consequent": 1}, None, 2679),
        ({"antecedent_has": "yogurt"}, None, 1264),
        ({"min_lift": 5}, None, 639),
        ({"exclude": "whole milk"}, 9727, 1931),
        ({"max_consequent": 1, "non_redundant": True}, None, 5096),
        ({"max_consequent": 1, "max_p_value": 0.01}, None, 5594),
        ({"max_consequent": 1, "max_p_value": 0.01, "adjust": "bonferroni"}, None, 1815),
        ({"taxonomy": "taxonomy", "min_support": 0.03, "min_confidence": 0.6}, 1170, 713),
    ],
)
def test_options_give_the_known_counts_on_groceries(groceries, options, itemsets, rules):
    run = mine(groceries, **{"min_support": 0.001} | options)
    assert (run.transactions, itemsets and run.itemset_count, rules and run.rule_count) == (9835, itemsets, rules)


@pytest.mark.parametrize(("top", "count", "rules"), [(100, 53, 100), (250, 36, 266)])
def test_top_finds_the_known_minimum_count(groceries, top, count, rules):
    assert mine(groceries, top=top).groups.select("min_count, rules").fetchall() == [(count, rules)]


def test_measures_agree_with_arules(groceries, data):
    renamed = {"count": "support_count", "addedValue": "added_value", "oddsRatio": "odds_ratio"}
    renamed |= {"relativeRisk": "relative_risk", "chiSquared": "chi_squared", "fishersExactTest": "p_value"}
    with (data / "groceries_measures.csv").open() as file:
        expected = list(csv.DictReader(file))
    names = list(expected[0])[2:-1]
    thresholds = {"min_support": 0.01, "min_confidence": 0.3}
    rows = mine(groceries, **thresholds).measures.select(
        "antecedent", "consequent", *(renamed.get(name, name) for name in names)
    )
    computed = {(frozenset(left), right[0]): values for left, right, *values in rows.fetchall()}
    non_redundant = (
        mine(groceries, non_redundant=True, **thresholds).rules.select("antecedent, consequent[1]").fetchall()
    )
    assert len(computed) == len(expected) == 125
    for row in expected:
        antecedent = sorted(item.strip() for item in row["antecedent"].split("|"))
        rule = frozenset(antecedent), row["consequent"]
        assert computed[rule] == pytest.approx([float(row[name]) for name in names], rel=1e-9, abs=0)
        assert ((antecedent, rule[1]) in non_redundant) == (row["redundant"].lower() == "false")


def test_adult_gives_its_known_counts(con, data):
    load(con, data / "adult_baskets.csv.gz")
    assert [mine(con, min_support=0.05, keep=keep, rules=False).itemset_count for keep in ("closed", "maximal")] == [
        8009,
        648,
    ]
    assert mine(con, min_confidence=0.6, max_size=10, max_consequent=1).rule_count == 276437


def test_online_retail_gives_its_known_counts_by_country(con, data):
    assert "--where 'Quantity > 0'" in str(load(con, data / "online_retail.csv.gz", case="keep"))
    run = mine(con, where="Quantity > 0 and UnitPrice > 0")
    assert (run.transactions, run.itemset_count, run.rule_count) == (19960, 2026, 995)
    options = {"by": "Country", "min_support": 0.04, "min_confidence": 0.6}
    run = mine(con, min_count=15, **options)
    assert (len(run.groups), run.itemset_count, run.rule_count) == (38, 613, 819)
    groups = {
        name: tuple(sizes) for name, *sizes in run.groups.select("Country, transactions, itemsets, rules").fetchall()
    }
    assert [groups[name] for name in ("France", "Germany", "United Kingdom")] == [
        (461, 225, 187),
        (603, 96, 45),
        (23494, 32, 0),
    ]
    with pytest.raises(apriori_sql.LimitError, match=r"transactions, minimum support count \d.*--min-count"):
        mine(con, **options)


@pytest.mark.parametrize("name", ["chess", "connect", "retail"])
def test_explosions_are_refused_in_little_memory(con, data, name):
    load(con, data / f"{name}.dat.gz")
    con.execute("set memory_limit = '1GB'; set temp_directory = ''")
    if name == "retail":
        con.execute("insert into transactions select -1 - n % 5, n // 5 from range(50000) as numbers (n)")
    with pytest.raises(apriori_sql.LimitError, match="--max-itemsets"):
        mine(con, min_count=5 if name == "retail" else None)


def test_a_required_item_works_where_the_full_run_is_refused(con, data):
    load(con, data / "mushroom.dat.gz")
    options = {"min_count": 30, "max_consequent": 1, "min_confidence": 0.9}
    with pytest.raises(apriori_sql.LimitError):
        mine(con, **options)
    ((item,),) = con.sql(
        "select min(item) from (select item from transactions group by item having count(*) = 44)"
    ).fetchall()
    assert mine(con, consequent_has=item, max_size=5, **options).itemset_count > 0
