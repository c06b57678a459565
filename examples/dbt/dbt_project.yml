name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

vars:
  # The folder of shop.csv and shop_taxonomy.csv.
  exports: ..

models:
  shop:
    +materialized: table
