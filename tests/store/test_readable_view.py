"""The view NAME_readable."""

import hashlib
import json

from apriori_sql import mine


def compute_rule_key(*lists):
    return hashlib.md5(json.dumps(lists, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()


def test_rule_key_is_the_md5_of_both_sides_sorted_as_text(con):
    mine(con, [[9, 10, 11]], consequent_has=11, max_consequent=1)
    rows = con.sql("from apriori_readable where size = 3").fetchall()
    assert rows == [(compute_rule_key([], ["10", "9"], ["11"]), "9, 10", "11", 3, 1, 1, 1, 1)]


def test_rule_key_is_independent_of_time_zone_and_collation(con):
    con.execute("set timezone = 'Asia/Tokyo'")
    columns = "'2024-03-01 12:00+00'::timestamptz as day, null::integer as store, 1 as transaction_id"
    con.execute(
        "create table transactions (day timestamptz, store integer, transaction_id integer, item text collate nocase)"
    )
    con.execute(f"""insert into transactions select {columns}, unnest(['a', 'B', 'é"'])""")
    mine(con, by=["day", "store"], consequent_has='é"')
    keys = con.sql("select rule_key from apriori_readable where size = 3 and consequent = 'é\"'").fetchall()
    assert keys == [(compute_rule_key(["2024-03-01 12:00:00", None], ["B", "a"], ['é"']),)]


def test_readable_rules_show_distinct_labels(con):
    con.execute("create table transactions as select 1 as transaction_id, unnest([1, 2]) as item, 'shirt' as name")
    mine(con, label="name")
    rows = con.sql("select antecedent, consequent, rule_key from apriori_readable order by all").fetchall()
    assert rows == [
        ("shirt (1)", "shirt (2)", compute_rule_key([], ["1"], ["2"])),
        ("shirt (2)", "shirt (1)", compute_rule_key([], ["2"], ["1"])),
    ]
