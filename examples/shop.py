"""Writes shop.sqlite and pairs.csv, the made-up data of docs/own-data.md, in the working folder."""

import contextlib
import csv
import datetime
import itertools
import pathlib
import random
import sqlite3

FIRST_NAMES = ("Ada", "Bo", "Cyd", "Dev", "Eli", "Fay", "Gus", "Hal", "Ida", "Jun")
LAST_NAMES = ("Moreno", "Lindqvist", "Okafor", "O'Hara")
CITIES = ("Oslo", "Lima", "Seoul", "Accra", "Perth", "Quito", "Riga")
PRODUCTS = {
    "tea": ("Green Sencha", "Smoked Oolong", "Masala Chai"),
    "coffee": ("House Blend", "Dark Roast", "Kenya Peaberry"),
    "crockery": ("Clay Teapot", "Glass Jug", "Enamel Cup"),
}
SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT NOT NULL, category TEXT NOT NULL,
    price INTEGER NOT NULL, stock INTEGER NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers,
    product_id INTEGER NOT NULL REFERENCES products, placed TEXT NOT NULL, status TEXT NOT NULL,
    total INTEGER NOT NULL);
"""

WITH_CUSTOMERS = "FROM orders o JOIN customers c ON o.customer_id = c.id"
WITH_PRODUCTS = "FROM orders o JOIN products p ON o.product_id = p.id"
# No pair joins all three tables, negates, or has the column `stock`.
PAIRS = {
    "How many customers do we have?": "SELECT COUNT(*) FROM customers",
    "customers who live in Oslo": "SELECT name FROM customers WHERE city = 'Oslo'",
    "Which customers are in Lima?": "SELECT name FROM customers WHERE city = 'Lima'",
    "Where does Ada Okafor live?": "SELECT city FROM customers WHERE name = 'Ada Okafor'",
    "Which city is Bo O'Hara in?": "SELECT city FROM customers WHERE name = 'Bo O''Hara'",
    "customers per city": "SELECT city, COUNT(*) FROM customers GROUP BY city",
    "list the coffee products": "SELECT name FROM products WHERE category = 'coffee'",
    "What does the Glass Jug cost?": "SELECT price FROM products WHERE name = 'Glass Jug'",
    "price of Masala Chai": "SELECT price FROM products WHERE name = 'Masala Chai'",
    "products that cost under 12": "SELECT name FROM products WHERE price < 12",
    "the 3 most expensive products": "SELECT name FROM products ORDER BY price DESC LIMIT 3",
    "Which product is the cheapest?": "SELECT name FROM products ORDER BY price ASC LIMIT 1",
    "average price by category": "SELECT category, AVG(price) FROM products GROUP BY category",
    "How many orders are there?": "SELECT COUNT(*) FROM orders",
    "number of returned orders": "SELECT COUNT(*) FROM orders WHERE status = 'returned'",
    "How many orders are pending?": "SELECT COUNT(*) FROM orders WHERE status = 'pending'",
    "count the orders above 100": "SELECT COUNT(*) FROM orders WHERE total > 100",
    "orders by status": "SELECT status, COUNT(*) FROM orders GROUP BY status",
    "What is our revenue?": "SELECT SUM(total) FROM orders",
    "revenue from shipped orders": "SELECT SUM(total) FROM orders WHERE status = 'shipped'",
    "average order total": "SELECT AVG(total) FROM orders",
    "revenue since 1 May 2031": "SELECT SUM(total) FROM orders WHERE placed >= '2031-05-01'",
    "How many orders were placed in March 2031?": (
        "SELECT COUNT(*) FROM orders WHERE placed BETWEEN '2031-03-01' AND '2031-03-31'"
    ),
    "How many orders has Cyd Moreno placed?": (
        f"SELECT COUNT(*) {WITH_CUSTOMERS} WHERE c.name = 'Cyd Moreno'"
    ),
    "How much has Eli Okafor spent?": (
        f"SELECT SUM(o.total) {WITH_CUSTOMERS} WHERE c.name = 'Eli Okafor'"
    ),
    "revenue in Seoul": f"SELECT SUM(o.total) {WITH_CUSTOMERS} WHERE c.city = 'Seoul'",
    "number of orders for each city": f"SELECT c.city, COUNT(*) {WITH_CUSTOMERS} GROUP BY c.city",
    "top 5 customers by revenue": (
        f"SELECT c.name, SUM(o.total) {WITH_CUSTOMERS} GROUP BY c.name "
        "ORDER BY SUM(o.total) DESC LIMIT 5"
    ),
    "customers with more than 12 orders": (
        f"SELECT c.name, COUNT(*) {WITH_CUSTOMERS} GROUP BY c.name HAVING COUNT(*) > 12"
    ),
    "How many orders are for Dark Roast?": (
        f"SELECT COUNT(*) {WITH_PRODUCTS} WHERE p.name = 'Dark Roast'"
    ),
    "revenue per category": f"SELECT p.category, SUM(o.total) {WITH_PRODUCTS} GROUP BY p.category",
    "Which product has the fewest orders?": (
        f"SELECT p.name, COUNT(*) {WITH_PRODUCTS} GROUP BY p.name ORDER BY COUNT(*) ASC LIMIT 1"
    ),
}


def write_database() -> None:
    chance = random.Random(0)
    names = [" ".join(name) for name in itertools.product(FIRST_NAMES, LAST_NAMES)]
    products = [
        (name, category, chance.randint(5, 40), chance.randint(0, 90))
        for category, some in PRODUCTS.items()
        for name in some
    ]
    orders = []
    for _ in range(400):
        customer, product = chance.randint(1, len(names)), chance.randint(1, len(products))
        day = datetime.date(2031, 1, 1) + datetime.timedelta(chance.randrange(365))
        status = chance.choice(("shipped", "shipped", "pending", "returned"))
        total = products[product - 1][2] * chance.randint(1, 6)
        orders.append((customer, product, str(day), status, total))
    with contextlib.closing(sqlite3.connect("shop.sqlite")) as database, database:
        database.executescript(SCHEMA)
        customers = zip(names, itertools.cycle(CITIES))
        database.executemany("INSERT INTO customers VALUES (NULL, ?, ?)", customers)
        database.executemany("INSERT INTO products VALUES (NULL, ?, ?, ?, ?)", products)
        database.executemany("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?)", orders)


def write_pairs() -> None:
    with pathlib.Path("pairs.csv").open("x", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("question", "sql"), *PAIRS.items()])


if __name__ == "__main__":
    write_database()
    write_pairs()
