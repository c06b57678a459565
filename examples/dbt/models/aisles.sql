-- One row is a product, with its aisle.
select product as item, aisle
from read_csv('{{ var("exports") }}/shop_taxonomy.csv')
