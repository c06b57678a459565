"""`compare`, checked against the brute-force oracle, planted causes and known answers."""

import json
import random
import shlex
from pathlib import Path

import oracle
import pandas as pd
import pytest
from helpers import EXAMPLES, list_table_names, parse_baskets

import apriori_sql
from apriori_sql import AprioriError, LimitError, compare, drop, mine, runs
from apriori_sql.api.comparing import open_comparison
from apriori_sql.counting.tuning import Tuning
from apriori_sql.options.comparing import CompareOptions

SPARSE = {"max_dense_items": 0, "max_pair_buckets": 60, "occurrences_per_slice": 500}
TUNINGS = [
    Tuning(),
    Tuning(**SPARSE),
    Tuning(**SPARSE, min_masked_occurrences=0, masked_item_count=6, hashed_widths=(4,), min_pairs_per_bucket=0),
]
WEIGHT_CHOICES = [None, [0, 1, 2, 5], [3000, 6000], [1, 7 * 10**9 + 1, 2**40 - 1]]


def generate_records(rng, count, causes, weights=None):
    """Return records with four attributes. The target is likely if a record has all the values of one of `causes`."""
    records = []
    for _ in range(count):
        record = {name: rng.choice(["x", "y", "y", "z", None]) for name in "abcd"}
        has_cause = any(cause.items() <= record.items() for cause in causes)
        records.append(record | {"bad": rng.random() < (0.8 if has_cause else 0.1), "n": rng.choice(weights or [1])})
    return records


def create_records_table(con, records):
    row_type = "struct(a varchar, b varchar, c varchar, d varchar, bad boolean, n bigint)[]"
    con.execute(
        f"create or replace table records as select unnest(?::json::{row_type}, recursive := true)",
        [json.dumps(records)],
    )


def fetch_contrasts(result, columns="items, target_count, other_count, round(strength, 2)"):
    return result.contrasts.order("rank").select(columns).fetchall()


@pytest.mark.parametrize("seed", range(12))
def test_contrasts_match_the_oracle(con, get_strategies, seed):
    rng, weights = random.Random(seed), WEIGHT_CHOICES[seed % 4]
    records = generate_records(rng, 400, [{"a": "x", "b": "y"}, {"c": "z"}], weights)
    records[0]["bad"] = records[1]["n"] = None
    create_records_table(con, records)
    options = {"min_support": rng.choice([0.01, 0.1]), "max_size": rng.choice([2, 3, 4])}
    excluded = ["d=y"] if seed % 5 == 0 else []
    keywords = options | {"target": "bad", "weight": weights and "n", "exclude": excluded, "max_contrasts": 3}
    if seed % 2:
        source, keywords = "records", keywords | {"layout": "table"}
    else:
        items = "['a=' || a, 'b=' || b, 'c=' || c, 'd=' || d, 'a=' || a]"
        source = con.sql(f"select rowid as transaction_id, unnest({items}) as item, bad, n from records")
    with open_comparison(con, source, CompareOptions.parse(keywords), TUNINGS[seed % 3]) as (result, _):
        pass
    transactions = [
        (
            {f"{name}={record[name]}" for name in "abcd" if record[name]} - {*excluded},
            record["bad"],
            record["n"] if weights else 1,
        )
        for record in records[1:]
    ]
    expected = oracle.find_contrasts(transactions, **options)
    assert expected
    assert ("slices of compared baskets" in get_strategies()) == bool(seed % 3)
    assert fetch_contrasts(result, "items, target_count, other_count, strength, cumulative_coverage") == [
        (*row[:3], pytest.approx(row[3]), pytest.approx(row[4])) for row in expected[:3]
    ]
    assert ("stopped at --max-contrasts 3" in result.summary()) == (len(expected) > 3)
    assert result.notes == [
        "Left out 1 transaction with a NULL target.",
        *["Left out 1 transaction with a NULL weight."] * bool(weights),
    ]


@pytest.mark.parametrize("causes", [[{"b": "z"}], [{"a": "x", "d": "y"}], [{"a": "y", "b": "y"}, {"c": "x", "d": "z"}]])
def test_planted_causes_are_recovered_exactly(causes):
    frame = pd.DataFrame(generate_records(random.Random(1), 5000, causes)).drop(columns="n")
    contrasts = fetch_contrasts(compare(frame, layout="table", target="bad"), "items")
    assert contrasts == [([f"{name}={value}" for name, value in cause.items()],) for cause in causes]


def test_at_most_5_of_100_random_targets_give_a_contrast(con):
    create_records_table(con, generate_records(random.Random(2), 600, []))
    con.execute(
        "create table baskets as select rowid as id, ['a' || a, 'b' || b, 'c' || c, 'd' || d] as item from records"
    )
    targets = (f"md5_number(id || ':{seed}') % {2 + seed % 5} = 0" for seed in range(100))
    assert sum(len(compare(con, "baskets", target=target).contrasts) > 0 for target in targets) <= 5


def test_titanic_gives_its_known_contrasts(con, data):
    result = compare(
        con, file=data / "titanic.csv", column=["Pclass", "Sex", "Embarked", "Survived"], target="Survived = 1"
    )
    assert fetch_contrasts(result) == [(["Sex=female"], 233, 81, 268.85), (["Pclass=1"], 136, 80, 29.03)]
    assert fetch_contrasts(result, "target_share, other_share, ratio")[0] == pytest.approx(
        (233 / 342, 81 / 549, 233 / 342 / (81 / 549))
    )


def test_adult_gives_its_known_contrasts(con, data):
    apriori_sql.load(con, data / "adult_baskets.csv.gz", layout="basket")
    query = """
        select *, bool_or(item = 'income=large') over basket as is_large from transactions
        window basket as (partition by transaction_id) qualify bool_or(item like 'income=%') over basket"""
    contrasts = fetch_contrasts(compare(con, query=query, target="is_large", exclude=["income=large", "income=small"]))
    assert contrasts[:2] == [
        (["marital-status=Married-civ-spouse"], 6692, 8284, 6865.96),
        (["capital-gain=High"], 1133, 20, 1617.98),
    ]
    assert [items for items, *_ in contrasts[2:]] == [
        ["hours-per-week=Over-time"],
        ["occupation=Prof-specialty"],
        ["occupation=Exec-managerial"],
    ]


def test_an_incident_gives_its_labelled_cause(con, data):
    query = f"from '{data}/incidents.csv.gz' where incident = 1"
    result = compare(con, query=query, layout="table", column="cdn..weight", target="failed", weight="weight")
    assert fetch_contrasts(result, "items")[0] == (["bitrate=2000", "p2p=1"],)


def test_no_difference_is_said_and_is_no_error(cli):
    stdout = cli("compare", "shop.duckdb", "--file", EXAMPLES / "shop.csv", "--target", "store = 'south'").stdout
    assert "Nothing distinguishes them" in stdout


def test_records_and_long_rows_give_the_same_bins(con):
    con.execute("""
        create table calls as select range as call_id, (range % 97)::varchar as latency, range % 3 as zone,
            range % 97 > 70 and range % 5 > 0 as is_slow from range(3000)""")
    options = {
        "layout": "table",
        "cut": "latency=30,71",
        "column": ["latency", "zone"],
        "target": "is_slow",
        "where": "zone < 2",
    }
    expected = fetch_contrasts(compare(con, "calls", transaction="call_id", **options))
    assert expected[0][0] == ["latency=71 or more"]
    assert fetch_contrasts(compare(con, "calls", **options)) == expected
    con.execute("update calls set latency = 'slow' where call_id = 2500")
    with pytest.raises(AprioriError, match="row 2,501 of calls: 'slow' under 'latency' is not a number"):
        compare(con, "calls", **options)


@pytest.mark.parametrize("source", [["lines"], ["--query", "from lines"], ["lines", "--where", "quantity > 0"]])
def test_a_target_on_items_prints_the_options_that_make_it_constant(cli, source):
    cli("load", "shop.duckdb", EXAMPLES / "shop.csv", "--table", "lines")
    message = cli("compare", "shop.duckdb", *source, "--target", "product = 'flour'", code=1).stderr
    assert "has two values of --target" in message
    arguments = shlex.split(message.partition("--target:")[2])
    assert arguments[-2:] == ["--exclude", "flour"]
    rows = json.loads(cli("compare", "shop.duckdb", *arguments, "--format", "json").stdout)
    assert rows[0]["items"] == ["eggs", "sugar"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "transaction_id"}, "--target must be true or false, and 'transaction_id' is INTEGER"),
        ({"target": "nothing > 1"}, "with --target 'nothing > 1'"),
        ({"target": "transaction_id > 9"}, "is true for no transaction"),
        ({"target": "#1 = 1"}, "--target cannot use COLUMNS"),
        ({"target": "columns('zero') = 0"}, "--target cannot use COLUMNS"),
        ({"target": "true"}, "is false for no transaction"),
        ({"weight": "zero"}, "is true for no transaction with a positive weight"),
        ({"weight": "negative"}, "--weight negative must be a whole number .* has -1"),
        ({"weight": "fraction"}, "--weight fraction must be a whole number .* has 0.5"),
        ({"weight": "varying"}, "The transaction 1 has two values of --weight varying: '1' and '2'"),
        ({"weight": "item"}, "--weight must be a column of numbers"),
        ({"weight": "huge"}, "total of --weight huge exceeds"),
        ({"exclude": "t"}, "--exclude 't' matches no item"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(con, options, message):
    con.execute("""
        create table transactions as
        select *, transaction_id - 1 as zero, -1 as negative, 0.5 as fraction, 2 ** 62 as huge
        from (values (1, 'p', 1), (1, 'q', 2), (2, 'p', 1)) t (transaction_id, item, varying)""")
    with pytest.raises(AprioriError, match=message):
        compare(con, **{"target": "transaction_id = 1"} | options)
    assert list_table_names(con) == {"transactions"}


def test_a_search_that_would_explode_is_refused(con):
    query = "select range % 4 as transaction_id, range // 4 as item from range(4000)"
    with pytest.raises(LimitError, match=r"at least .* itemsets.* Raise --min-support, lower --max-size"):
        compare(con, query=query, target="transaction_id < 2")


def test_a_comparison_is_listed_and_dropped_and_replaces_nothing_else(con):
    options = {"source": parse_baskets("pq*30 r*30"), "target": "transaction_id <= 30"}
    mine(con, parse_baskets("pq"))
    first_result = compare(con, **options)
    con.begin()
    result = compare(con, **options)
    con.commit()
    assert fetch_contrasts(result, "items, other_count, ratio") == [(["p"], 0, float("inf"))]
    assert "100% of the target (30) and in none of the others" in result.summary()
    with pytest.raises(apriori_sql.ConflictError):
        fetch_contrasts(first_result)
    assert {(run["name"], run["kind"], run["format_version"]) for run in runs(con)} == {
        ("apriori", "run", 2),
        ("comparison", "comparison", 3),
    }
    with pytest.raises(AprioriError, match="'apriori' is a mining run"):
        compare(con, name="apriori", **options)
    with pytest.raises(AprioriError, match=r"'comparison' is a comparison\. Choose another --name"):
        mine(con, parse_baskets("pq"), name="comparison")
    for command in (apriori_sql.rules, apriori_sql.pairs, apriori_sql.explain, apriori_sql.open_run):
        with pytest.raises(AprioriError, match="is a comparison, which has no rules"):
            command(con, name="comparison")
    drop(con, "comparison")
    assert "kind" not in runs(con)[0]
    con.execute("create table comparison_contrasts as select 1 as mine")
    with pytest.raises(AprioriError, match="comparison_contrasts exists and was not made by apriori-sql"):
        compare(con, **options)


def test_the_documented_example_prints_its_documented_summary(cli):
    Path("examples").symlink_to(EXAMPLES)
    page = (EXAMPLES.parent / "docs/compare.md").read_text(encoding="utf-8")
    command = page.partition("```sh\napriori-sql ")[2].partition("\n")[0]
    summary = cli(*shlex.split(command)).stdout
    assert summary.partition("\n\n")[2].partition("\n\n")[0] in page
    cli(*shlex.split(command), "--output", "contrasts.csv")
    assert len(Path("contrasts.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("target", ["status.starts_with('5')", "status.trim().starts_with('5')", "response.code > 499"])
def test_a_column_that_the_target_uses_gives_no_item(con, target):
    status = "{'code': code} as response" if "response" in target else "code::varchar as status"
    con.execute(f"""
        create table requests as
        select 'v' || (range % 4) as version, {status}
        from (select range, if(range % 4 = 0 and range % 5 > 0, 503, 200) as code from range(400))""")
    result = compare(con, "requests", layout="table", target=target)
    assert result.contrasts.select("items").fetchall() == [(["version=v0"],)]
