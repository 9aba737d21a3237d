"""The cluster that a script declares with `cluster`, `node` and `config` lines."""

from typing import TypedDict


class Place(TypedDict):
    dc: str
    rack: str
    yaml: dict[str, object]


Layout = dict[int, Place]
DECLARATIONS = ("cluster", "node", "config")


def place(words: list[str]) -> Place:
    """From the KEY=VALUE words of a `cluster`, `node` or `add` line."""
    options = dict(word.split("=") for word in words if "=" in word)
    yaml: dict[str, object] = {"auto_bootstrap": options.get("auto_bootstrap") != "false"}
    if tokens := options.get("tokens"):
        yaml |= {"initial_token": tokens, "num_tokens": len(tokens.split(","))}
    return {"dc": options.get("dc", "datacenter1"), "rack": options.get("rack", "rack1"), "yaml": yaml}


def declared(lines: list[str]) -> Layout:
    """Empty for a script that takes the usual three nodes."""
    layout: Layout = {}
    for words in map(str.split, lines):
        match words:
            case ["cluster", count, *_]:
                nodes = range(len(layout) + 1, len(layout) + 1 + int(count.removeprefix("nodes=")))
                layout |= {node: place([*words, "auto_bootstrap=false"]) for node in nodes}
            case ["node", name, *_]:
                layout[int(name[1:])] = place([*words, "auto_bootstrap=false"])
            case ["config", key, value]:
                for each in layout.values():
                    each["yaml"][key] = int(value) if value.isdigit() else value
    return layout
