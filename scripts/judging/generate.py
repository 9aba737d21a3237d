"""Seeded scripts of schemas, writes and queries. Most statements are valid; some have one thing wrong."""

from dataclasses import dataclass
from random import Random

from .values import USER_TYPE, Type, column_type, key_type

STATEMENTS = 1000
TABLES = 5
NUMERIC = ("int", "bigint", "smallint", "tinyint", "varint", "decimal", "float", "double", "counter")


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    static: bool = False


class Table:
    """One random table, and statements on it."""

    def __init__(self, name: str, random: Random, factor: int) -> None:
        self.name, self.random, self.factor = name, random, factor
        self.counters = self.chance(0.1)
        self.partition = [Column(f"p{index}", key_type(random)) for index in range(random.choice([1, 1, 2]))]
        self.clustering = [Column(f"c{index}", key_type(random)) for index in range(random.choice([0, 1, 2, 2, 3]))]
        self.values = [
            Column(
                f"v{index}",
                Type("counter") if self.counters else column_type(random),
                bool(self.clustering) and self.chance(0.25),
            )
            for index in range(random.randint(2, 5))
        ]
        self.columns = self.partition + self.clustering + self.values
        # With explicit timestamps, WRITETIME can be compared; without, conditions can be used.
        self.stamped = not self.counters and self.chance(0.5)
        self.clock = 100

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def some(self, columns: list[Column], least: int = 1) -> list[Column]:
        return self.random.sample(columns, self.random.randint(least, min(3, len(columns))))

    def literal(self, of: Type, null: float = 0.004) -> str:
        if self.chance(null):
            return "null"
        # Cassandra reads a constant as a tuple of one, by accident.
        mistyped = self.chance(0.004) and of.name != "tuple"
        return (column_type(self.random) if mistyped else of).literal(self.random)

    def create(self) -> list[str]:
        columns = ", ".join(f"{each.name} {each.type}{' static' * each.static}" for each in self.columns)
        key = ", ".join([f"({names(self.partition)})", *(each.name for each in self.clustering)])
        order = ", ".join(f"{each.name} {self.random.choice(['ASC', 'DESC'])}" for each in self.clustering)
        options = f" WITH CLUSTERING ORDER BY ({order})" if order else ""
        indexes = [self.index(column) for column in self.some(self.columns)] if self.chance(0.4) else []
        # A real index takes a moment to become queryable.
        return [f"CREATE TABLE {self.name} ({columns}, PRIMARY KEY ({key})){options};", *indexes] + ["run 3s"] * bool(
            indexes
        )

    def index(self, column: Column) -> str:
        forms = ["{}"]
        if column.type.is_collection:
            forms = (
                ["full({})"]
                if column.type.frozen
                else ["{}"] + ["keys({})", "entries({})"] * (column.type.name == "map")
            )
        using = " USING 'sai'" if self.chance(0.5) else ""
        return f"CREATE INDEX ON {self.name} ({self.random.choice(forms).format(column.name)}){using};"

    def equality(self, column: Column, several: float) -> str:
        if self.chance(several):
            count = self.random.choice([0, 1, 2, 2, 2, 3, 3, 4])
            return f"{column.name} IN ({', '.join(self.literal(column.type) for _ in range(count))})"
        return f"{column.name} = {self.literal(column.type)}"

    def bounds(self, subject: str, value: "list[str]") -> list[str]:
        sides = self.random.choice([[">"], ["<"], [">", "<"]])
        return [
            f"{subject} {side}{self.random.choice(['', '='])} {text}" for side, text in zip(sides, value, strict=False)
        ]

    def row(self, columns: list[Column]) -> str:
        return f"({', '.join(self.literal(column.type) for column in columns)})"

    def relation(self, column: Column) -> list[str]:
        name, of = column.name, column.type
        # When it reconciles replicas, Cassandra 5.0 lets CONTAINS match elements that have been removed.
        is_unsound = self.factor > 1 and not of.frozen and of.name != "list"
        if of.is_collection and not is_unsound and self.chance(0.5 if of.frozen else 0.95):
            forms = [f"{name} CONTAINS {self.literal(of.parts[-1])}"]
            if of.name == "map":
                key = self.literal(of.parts[0])
                forms += [f"{name} CONTAINS KEY {key}", f"{name}[{key}] = {self.literal(of.parts[1])}"]
            return [self.random.choice(forms)]
        if self.chance(0.35):
            return self.bounds(name, [self.literal(of), self.literal(of)])
        return [self.equality(column, 0.15)]

    def rows(self, whole: float) -> list[str]:
        """Restrictions on a prefix of the clustering columns, and perhaps a slice after it."""
        depth = len(self.clustering) if self.chance(whole) else self.random.randint(0, len(self.clustering))
        prefix, rest = self.clustering[:depth], self.clustering[depth:]
        relations = [self.equality(column, 0.15) for column in prefix]
        if prefix and self.chance(0.1):
            choices = ", ".join(self.row(prefix) for _ in range(self.random.randint(1, 3)))
            relations = [f"({names(prefix)}) " + (f"IN ({choices})" if self.chance(0.6) else f"= {self.row(prefix)}")]
        if rest and self.chance(0.3):
            sliced = rest[: self.random.randint(1, len(rest))]
            relations += self.bounds(f"({names(sliced)})", [self.row(sliced), self.row(sliced)])
        elif rest and self.chance(0.6):
            relations += self.bounds(rest[0].name, [self.literal(rest[0].type), self.literal(rest[0].type)])
        return relations

    def where(self, relations: list[str]) -> str:
        if relations and self.chance(0.03):
            relations.pop(self.random.randrange(len(relations)))
        if self.chance(0.03):
            relations += self.relation(self.random.choice(self.columns))
        if self.chance(0.1):
            self.random.shuffle(relations)
        return f" WHERE {' AND '.join(relations)}" if relations else ""

    def target(self, columns: list[Column], whole: float) -> str:
        only_static = columns and all(column.static for column in columns) and self.chance(0.9)
        key = [self.equality(column, 0.1) for column in self.partition]
        return self.where(key + ([] if only_static else self.rows(whole)))

    def using(self, ttl: bool) -> str:
        self.clock += 1
        parts = [f"TIMESTAMP {self.clock - self.random.choice([0, 0, 0, 1, 2, 30])}"] * self.stamped
        parts += ["TTL 1000000"] * (ttl and not self.stamped and self.chance(0.1))
        return f" USING {' AND '.join(parts)}" if parts else ""

    def guard(self) -> str:
        if self.stamped or not self.chance(0.12):
            return ""
        if self.chance(0.3):
            return " IF EXISTS"
        conditions = [text for column in self.some(self.values) for text in self.relation(column)]
        conditions = conditions[: self.random.randint(1, 2)]
        # Cassandra tests conditions in no fixed order, so one that can fail with an error must stand alone.
        failing = [text for text in conditions if text.endswith(("null", "{}", "[]"))]
        return f" IF {' AND '.join(failing[:1] or conditions)}"

    def insert(self) -> str:
        values = self.random.sample(self.values, self.random.randint(0, len(self.values)))
        columns = self.partition + (self.clustering if self.chance(0.93) else []) + values
        literals = ", ".join(self.literal(column.type, 0.08 if column in values else 0.004) for column in columns)
        guard = " IF NOT EXISTS" * (not self.stamped and self.chance(0.1))
        return f"INSERT INTO {self.name} ({names(columns)}) VALUES ({literals}){guard}{self.using(True)}"

    def part(self, column: Column) -> tuple[str, Type]:
        """An element or field of a column, if it has any, with its type."""
        name, of = column.name, column.type
        match of.name:
            case "list":
                return f"{name}[{self.random.randint(0, 2)}]", of.parts[0]
            case "set" | "map":
                return f"{name}[{self.literal(of.parts[0])}]", of.parts[-1]
            case "pair":
                return self.random.choice([(f"{name}.x", of.parts[0]), (f"{name}.y", of.parts[1])])
        return name, of

    def assignment(self, column: Column) -> str:
        name, of = column.name, column.type
        if of.name == "counter":
            return f"{name} = {name} {self.random.choice('+-')} {self.literal(of)}"
        forms = [f"{name} = {self.literal(of, 0.1)}"]
        if not of.frozen or self.chance(0.05):
            place, part = self.part(column)
            forms += [f"{place} = {self.literal(part, 0.1)}"] * (of.name != "set")
            if of.is_collection:
                removed = Type("set", of.parts[:1]) if of.name == "map" else of
                forms += [f"{name} = {name} + {self.literal(of)}"] * 2 + [f"{name} = {name} - {self.literal(removed)}"]
                forms += [f"{name} = {self.literal(of)} + {name}"] * (of.name == "list")
        return self.random.choice(forms)

    def update(self) -> str:
        columns = self.some(self.values)
        assignments = ", ".join(self.assignment(column) for column in columns)
        return f"UPDATE {self.name}{self.using(True)} SET {assignments}{self.target(columns, 0.97)}{self.guard()}"

    def delete(self) -> str:
        columns = self.some(self.values) if self.chance(0.5) else []
        places = ", ".join(
            self.part(each)[0] if self.chance(0.5) and not each.type.frozen else each.name for each in columns
        )
        target = self.target(columns, 0.95 if columns else 0.4)
        return f"DELETE {places} FROM {self.name}{self.using(False)}{target}{self.guard()}"

    def write(self) -> str:
        # What a counter holds after it is deleted and incremented again is undefined.
        if self.counters:
            return self.update() if self.chance(0.98) else self.insert()
        return self.random.choice([self.insert] * 5 + [self.update] * 4 + [self.delete] * 2)()

    def batch(self) -> str:
        kind = "COUNTER " if self.counters else self.random.choice(["", "UNLOGGED "])
        return f"BEGIN {kind}BATCH {'; '.join(self.write() for _ in range(self.random.randint(1, 4)))}; APPLY BATCH"

    def selector(self, column: Column) -> str:
        name, of = column.name, column.type
        forms = [name] * 4 + [f"toJson({name})", f"{name} AS x"]
        if column in self.values and self.stamped:
            forms += [f"writetime({name})", f"maxwritetime({name})"]
        if of.name in NUMERIC:
            other = self.random.choice([each.name for each in self.columns if each.type.name in NUMERIC] + ["2", "0.5"])
            forms += [f"{name} {self.random.choice('+-*/%')} {other}", f"-{name}", f"abs({name})"]
            forms += [f"CAST({name} AS {self.random.choice(['text', *NUMERIC[:-1]])})"]
        if of.name in ("timestamp", "date", "timeuuid"):
            forms += [f"toUnixTimestamp({name})", f"CAST({name} AS text)", f"{name} + 1mo"]
        if of.name in ("set", "map", "pair"):
            forms += [self.part(column)[0]]
        if of.is_collection and column in self.values:
            forms += [f"collection_count({name})"]
        return self.random.choice(forms)

    def aggregate(self, column: Column) -> str:
        functions = (
            ["count"]
            + ["min", "max"] * (column.type.name != "duration")
            + ["sum", "avg"] * (column.type.name in NUMERIC)
        )
        return self.random.choice([f"{self.random.choice(functions)}({column.name})", "count(*)"])

    def select(self) -> str:
        by_key = self.chance(0.55)
        relations = [self.equality(column, 0.3) for column in self.partition] + self.rows(0.1) if by_key else []
        if not by_key and self.chance(0.2):
            tokens = [f"token{self.row(self.partition)}", str(self.random.randint(-(2**63), 2**63 - 1))]
            relations += self.bounds(f"token({names(self.partition)})", self.random.sample(tokens, 2))
        filters = self.chance(0.35)
        if filters:
            candidates = self.values if by_key and self.chance(0.8) else self.columns
            relations += [text for column in self.some(candidates)[:2] for text in self.relation(column)]
        selectors, tail = "*", ""
        if self.chance(0.08):
            selectors = f"DISTINCT {names(self.partition + [each for each in self.values if each.static])}"
        elif self.chance(0.2):
            selectors = ", ".join(
                [*map(self.aggregate, self.some(self.columns)), self.random.choice(self.columns).name]
            )
            grouped = self.partition + self.clustering[: self.random.randint(0, len(self.clustering))]
            tail += f" GROUP BY {names(grouped[self.chance(0.1) :] or grouped)}" * self.chance(0.6)
        elif self.chance(0.5):
            # cqlsh shows one value for all columns of the same name.
            chosen = [self.selector(column) for column in self.some(self.columns)]
            selectors = ", ".join(text.replace(" AS x", f" AS x{index}") for index, text in enumerate(chosen))
        if self.clustering and self.chance(0.25 if by_key else 0.02):
            ordered = self.clustering[self.chance(0.1) :][: self.random.choice([1, 1, 2])] or self.clustering
            tail += f" ORDER BY {', '.join(each.name + self.random.choice(['', ' DESC']) for each in ordered)}"
        tail += f" PER PARTITION LIMIT {self.random.randint(1, 3)}" * self.chance(0.15)
        tail += f" LIMIT {self.random.choice([1, 2, 3, 5, 10])}" * self.chance(0.35)
        tail += " ALLOW FILTERING" * self.chance(0.65 if filters else 0.05)
        return f"SELECT {'JSON ' * self.chance(0.07)}{selectors} FROM {self.name}{self.where(relations)}{tail}"

    def statement(self) -> str:
        return self.random.choice([self.write] * 9 + [self.batch] + [self.select] * 10)() + ";"


def names(columns: list[Column]) -> str:
    return ", ".join(column.name for column in columns)


def script(seed: int) -> str:
    random, factor = Random(seed), 1 + seed % 2
    lines = [
        f"CREATE KEYSPACE ks WITH replication = {{'class': 'SimpleStrategy', 'replication_factor': {factor}}};",
        "USE ks;",
        "CONSISTENCY QUORUM;",
        "PAGING OFF;",
        USER_TYPE,
    ]
    for number in range(TABLES):
        table = Table(f"t{number}", random, factor)
        lines += table.create()
        lines += [table.statement() for _ in range(STATEMENTS // TABLES)]
    return "\n".join(lines) + "\n"
