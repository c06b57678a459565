import apriori_sql


def model(dbt, session):
    return apriori_sql.mine(session, dbt.ref("lines"), name="weekly").rules
