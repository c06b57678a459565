-- One row is a product in an order.
select order_id as transaction_id, product as item, store
from read_csv('{{ var("exports") }}/shop.csv')
