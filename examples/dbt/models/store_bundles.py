import apriori_sql


def model(dbt, session):
    return apriori_sql.mine(session, dbt.ref("lines"), name="stores", by="store", min_count=10).bundles
