-- Normalises the JSON in the table `source`, then indexes, updates and queries it.
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, region TEXT, note TEXT, items TEXT);
CREATE TABLE items (order_id INTEGER, product TEXT, quantity INTEGER, price INTEGER);
CREATE INDEX by_customer ON orders (customer);
CREATE INDEX by_product ON items (product);

INSERT INTO orders
SELECT value ->> 'id', value ->> 'customer', value ->> 'region', value ->> 'note', value -> 'items'
FROM source, json_each(source.json);
INSERT INTO items
SELECT orders.id, value ->> 'product', value ->> 'quantity', value ->> 'price'
FROM orders, json_each(orders.items);

UPDATE orders SET note = upper(note) WHERE id % 3 = 0;
DELETE FROM items WHERE quantity = 9;

SELECT region, count(DISTINCT customer), sum(quantity * price)
FROM orders JOIN items ON order_id = id GROUP BY region;
SELECT product, sum(quantity), rank() OVER (ORDER BY sum(quantity) DESC)
FROM items GROUP BY product ORDER BY 3, 1 LIMIT 200;
SELECT customer, length(group_concat(note)) FROM orders GROUP BY customer ORDER BY 2 DESC, 1 LIMIT 200;
