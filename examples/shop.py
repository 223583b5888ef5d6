"""Writes shop.sqlite and pairs.csv, the made-up data of docs/own-data.md, in the working folder."""

import contextlib
import csv
import datetime
import itertools
import pathlib
import random
import sqlite3

FIRST_NAMES = ("Ada", "Bo", "Cyd", "Dev", "Eli", "Fay", "Gus", "Hal", "Ida", "Jun")
LAST_NAMES = ("Moreno", "Lindqvist", "Okafor", "Tanaka", "Weiss", "O'Hara")
NAMES = [" ".join(name) for name in itertools.product(FIRST_NAMES, LAST_NAMES)]
CITIES = ("Oslo", "Lima", "Seoul", "Accra", "Perth", "Quito", "Riga", "Cork", "Pune", "Turin")

QUESTIONS = {
    "SELECT name FROM customers WHERE city = '{city}'": (
        "customers who live in {city}",
        "which customers are in {city}",
    ),
    "SELECT city FROM customers WHERE name = '{name}'": (
        "where does {name} live",
        "which city is {name} in",
    ),
    "SELECT customer, placed, total FROM orders WHERE placed > '{date}'": (
        "orders placed after {date}",
        "show the orders after {date}",
    ),
    "SELECT COUNT(*) FROM orders WHERE total > {amount}": (
        "how many orders are over {amount}",
        "count the orders above {amount}",
    ),
}


def day(number: int) -> str:
    return str(datetime.date(2031, 1, 1) + datetime.timedelta(number))


def write_database() -> None:
    customers = list(zip(NAMES, itertools.cycle(CITIES)))
    orders = [(name, day(6 * n), 20 + 37 * n % 480) for n, name in enumerate(NAMES)]
    with contextlib.closing(sqlite3.connect("shop.sqlite")) as database, database:
        database.execute("CREATE TABLE customers (name TEXT, city TEXT)")
        database.execute("CREATE TABLE orders (customer TEXT, placed TEXT, total INTEGER)")
        database.executemany("INSERT INTO customers VALUES (?, ?)", customers)
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", orders)


def write_pairs() -> None:
    """No pair names the last ten customers, or a day after October."""
    chance, pairs = random.Random(0), {}
    for query, wordings in list(QUESTIONS.items()) * 50:
        values = {
            "city": chance.choice(CITIES),
            "name": chance.choice(NAMES[:-10]),
            "date": day(chance.randrange(300)),
            "amount": str(chance.randrange(20, 500)),
        }
        quoted = {key: value.replace("'", "''") for key, value in values.items()}
        pairs[chance.choice(wordings).format(**values)] = query.format(**quoted)
    with pathlib.Path("pairs.csv").open("x", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("question", "sql"), *pairs.items()])


if __name__ == "__main__":
    write_database()
    write_pairs()
