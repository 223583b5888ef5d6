"""Writes the made-up database that pairs.tsv and questions.tsv ask about."""

import contextlib
import datetime
import itertools
import pathlib
import random
import sqlite3

TODAY = datetime.date(2031, 9, 17)

_SCHEMA = """
CREATE TABLE ports (port_id INTEGER PRIMARY KEY, port_name TEXT NOT NULL, country TEXT NOT NULL,
    region TEXT NOT NULL, berths INTEGER NOT NULL);
CREATE TABLE vessels (vessel_id INTEGER PRIMARY KEY, vessel_name TEXT NOT NULL,
    vessel_type TEXT NOT NULL, capacity_teu INTEGER NOT NULL, built_year INTEGER NOT NULL,
    flag TEXT NOT NULL);
CREATE TABLE shippers (shipper_id INTEGER PRIMARY KEY, company TEXT NOT NULL, sector TEXT NOT NULL,
    credit_limit INTEGER NOT NULL, is_insured INTEGER NOT NULL, joined_on TEXT NOT NULL);
CREATE TABLE shipments (shipment_id INTEGER PRIMARY KEY,
    shipper_id INTEGER NOT NULL REFERENCES shippers, vessel_id INTEGER NOT NULL REFERENCES vessels,
    origin_id INTEGER NOT NULL REFERENCES ports, destination_id INTEGER NOT NULL REFERENCES ports,
    cargo TEXT NOT NULL, state TEXT NOT NULL, weight_tons REAL NOT NULL, freight_cost REAL NOT NULL,
    containers INTEGER NOT NULL, departed_on TEXT NOT NULL, arrived_on TEXT);
CREATE TABLE claims (claim_id INTEGER PRIMARY KEY,
    shipment_id INTEGER NOT NULL REFERENCES shipments,
    reason TEXT NOT NULL, amount REAL NOT NULL, filed_on TEXT NOT NULL);
"""
_PORTS = {
    "Europe": ("Rotterdam Netherlands", "Hamburg Germany", "Valencia Spain", "Bilbao Spain"),
    "Asia": ("Busan Korea", "Kobe Japan", "Yokohama Japan", "Chennai India"),
    "Africa": ("Durban South Africa", "Lagos Nigeria"),
    "Americas": ("Santos Brazil", "Halifax Canada"),
}
_VESSELS = ("Amber", "Silver", "Coral", "Indigo"), ("Heron", "Petrel", "Tern", "Gannet")
_SHIPPERS = """Bramble Exports, Tolland Trading, Marlow Goods, Quarry Supply, Ashby Trading,
Fenwick Goods, Millbrook Exports, Orchard Traders, Kestrel Metals, Dunlin Foods, Harrow Mills,
Larch Exports, Norcott Supply, Pennant Works, Redfern Goods, Selby Traders, Thistle Foods,
Upton Metals, Vesper Works, Wexford Mills"""
_CARGO = ("coffee", "timber", "steel", "grain", "textiles", "machinery")
_STATES = ("delivered", "delivered", "delivered", "in transit", "delayed", "booked", "cancelled")


def write(path: pathlib.Path) -> None:
    """Writes the same rows every time. The last two vessels have no shipments."""
    chance = random.Random(0)

    def day(days_ago: int) -> str:
        return str(TODAY - datetime.timedelta(days_ago))

    def shipment() -> tuple[object, ...]:
        state, age = chance.choice(_STATES), chance.randrange(620)
        keys = chance.randint(1, 20), chance.randint(1, 14), *chance.sample(range(1, 13), 2)
        sizes = round(chance.uniform(5, 500), 2), round(chance.uniform(300, 9000), 2)
        arrived = day(max(age - chance.randint(8, 40), 0)) if state == "delivered" else None
        return *keys, chance.choice(_CARGO), state, *sizes, chance.randint(1, 30), day(age), arrived

    places = [(*port.split(" ", 1), region) for region, ports in _PORTS.items() for port in ports]
    berths, years = chance.sample(range(4, 60), 12), chance.sample(range(2004, 2030), 16)
    kinds = itertools.cycle(("container", "bulk", "tanker", "reefer", "container"))
    flags = itertools.cycle(("Panama", "Liberia", "Malta"))
    sectors = ("retail", "mining", "farming", "energy")
    reasons = ("theft", "water damage", "breakage", "spoilage")
    tables: dict[str, list[tuple[object, ...]]] = {
        "ports": [(*place, count) for place, count in zip(places, berths, strict=True)],
        "vessels": [
            (" ".join(name), next(kinds), chance.randrange(1500, 14000), year, next(flags))
            for name, year in zip(itertools.product(*_VESSELS), years, strict=True)
        ],
        "shippers": [
            (
                name.strip(),
                chance.choice(sectors),
                1000 * chance.randint(10, 99),
                int(chance.random() < 0.6),
                day(chance.randint(620, 1600)),
            )
            for name in _SHIPPERS.split(",")
        ],
        "shipments": [shipment() for _ in range(800)],
        "claims": [
            (
                chance.randint(1, 800),
                chance.choice(reasons),
                round(chance.uniform(100, 9000), 2),
                day(chance.randrange(560)),
            )
            for _ in range(120)
        ],
    }
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        for table, rows in tables.items():
            database.executemany(f"INSERT INTO {table} VALUES (NULL{', ?' * len(rows[0])})", rows)
