import apriori_sql


def model(dbt, session):
    lines, aisles = dbt.ref("lines"), dbt.ref("aisles")
    return apriori_sql.mine(session, lines, name="crossing", join=aisles, across="aisle", max_size=2).pairs
