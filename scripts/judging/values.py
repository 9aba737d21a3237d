"""Random types and literals. Domains are small, so that writes collide and queries match."""

from dataclasses import dataclass
from random import Random

LITERALS = {
    "int": ["0", "1", "2", "3", "-1", "2147483647"],
    "bigint": ["0", "1", "-5", "10000000000", "-9223372036854775808"],
    "smallint": ["0", "1", "-300", "32767"],
    "tinyint": ["0", "1", "-128", "100"],
    "varint": ["0", "1", "-129", "128", "123456789012345678901234567890"],
    "decimal": ["0", "1.5", "-2.25", "10.10", "1e3", "0.0000001"],
    "float": ["0", "1.5", "-0.1", "3.14159265", "1e10"],
    "double": ["0", "2.5", "-1e-7", "123456.789", "0.1"],
    "boolean": ["true", "false"],
    "text": ["'a'", "'b'", "'ab'", "'B'", "'é'", "'it''s'", "''"],
    "ascii": ["'a'", "'b'", "'Z z'"],
    "blob": ["0x00", "0x0000", "0x01", "0xff", "0x"],
    "inet": ["'10.0.0.1'", "'9.0.0.1'", "'::1'"],
    "uuid": [
        "f47ac10b-58cc-4372-a567-0e02b2c3d479",
        "0b7ac10b-58cc-4372-a567-0e02b2c3d479",
        "50554d6e-29bb-11e5-b345-feff819cdc9f",
    ],
    "timeuuid": [
        "50554d6e-29bb-11e5-b345-feff819cdc9f",
        "50554d6e-29bb-11e5-8045-feff819cdc9f",
        "00554d6e-29bb-11e6-b345-feff819cdc9f",
    ],
    "timestamp": ["0", "'2020-01-31 10:20:30.5'", "'2020-02-29'", "'1999-12-31T23:59:59+0200'"],
    "date": ["'1969-12-31'", "'2020-01-31'", "'2020-02-29'"],
    "time": ["'00:00:00'", "'10:20:30.5'", "'23:59:59.999999999'"],
    "duration": ["1h", "1mo2d", "-3s"],
    "counter": ["1", "2", "-7", "10000000000"],
}
KEY_TYPES = [name for name in LITERALS if name not in ("duration", "counter")]
# cqlsh sorts sets and maps again in Python, which orders only these as the server does.
ELEMENT_TYPES = ["int", "text", "bigint", "date", "boolean", "double", "timeuuid", "inet"]
USER_TYPE = "CREATE TYPE pair (x int, y text);"


@dataclass(frozen=True)
class Type:
    """A native type, or list, set, map, tuple or pair with its parts."""

    name: str
    parts: tuple["Type", ...] = ()
    frozen: bool = False

    def __str__(self) -> str:
        text = f"{self.name}<{', '.join(map(str, self.parts))}>" if self.name != "pair" and self.parts else self.name
        return f"frozen<{text}>" if self.frozen else text

    @property
    def is_collection(self) -> bool:
        return self.name in ("list", "set", "map")

    def literal(self, random: Random) -> str:
        def several(item: str) -> str:
            count = random.choice([0, 1, 1, 2, 2, 3])
            return ", ".join(item.format(*(part.literal(random) for part in self.parts)) for _ in range(count))

        match self.name:
            case "list":
                return f"[{several('{}')}]"
            case "set":
                return f"{{{several('{}')}}}"
            case "map":
                # Which of two values for one key Cassandra keeps is a matter of chance.
                entries = {
                    self.parts[0].literal(random): self.parts[1].literal(random) for _ in range(random.randint(0, 3))
                }
                return f"{{{', '.join(f'{key}: {value}' for key, value in entries.items())}}}"
            case "tuple":
                return f"({', '.join(part.literal(random) for part in self.parts)})"
            case "pair":
                fields = [f"{name}: {part.literal(random)}" for name, part in zip("xy", self.parts, strict=True)]
                return f"{{{', '.join(random.sample(fields, random.randint(1, 2)))}}}"
        choices = LITERALS[self.name]
        return random.choice(choices[: random.choice([2, 3, len(choices)])])


def compound(random: Random, frozen: bool) -> Type:
    def element() -> Type:
        return Type(random.choice(ELEMENT_TYPES))

    def value() -> Type:
        return compound(random, True) if random.random() < 0.15 else Type(random.choice(KEY_TYPES))

    match random.choice(["list", "set", "map", "map", "tuple", "pair"]):
        case "list":
            return Type("list", (value(),), frozen)
        case "set":
            return Type("set", (element(),), frozen)
        case "map":
            return Type("map", (element(), value()), frozen)
        case "tuple":
            return Type("tuple", (element(), value()))
    return Type("pair", (Type("int"), Type("text")), frozen)


def key_type(random: Random) -> Type:
    if random.random() < 0.1:
        return compound(random, True)
    return Type(random.choice(["int", "text", *random.sample(KEY_TYPES, 3)]))


def column_type(random: Random) -> Type:
    if random.random() < 0.45:
        return compound(random, random.random() < 0.3)
    return Type(random.choice(["int", "int", "text", "duration", *random.sample(KEY_TYPES, 5)]))
