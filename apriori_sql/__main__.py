from apriori_sql.cli import main

main()
