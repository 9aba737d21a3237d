"""The judge's command line."""

import argparse
import fcntl
import signal
import time
from pathlib import Path

from . import cluster
from .generate import script as generated
from .record import record


def time_conviction(rounds: int) -> None:
    """Kills n3 and prints how long n1 and n2 take to log it as DOWN."""
    for _ in range(rounds):
        cluster.up()
        # The detectors need a history of heartbeats first.
        time.sleep(90)
        seen = {observer: cluster.log(observer).count("is now DOWN") for observer in (1, 2)}
        killed = time.monotonic()
        cluster.stop(3, signal.SIGKILL)
        while seen:
            for observer in [each for each, count in seen.items() if cluster.log(each).count("is now DOWN") > count]:
                print(f"n{observer} marks n3 DOWN after {time.monotonic() - killed:.1f} s", flush=True)
                del seen[observer]
            time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/judge", description="A real Cassandra 5.0 on loopback.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("up", help="start the three nodes")
    commands.add_parser("down", help="end them and remove their data")
    commands.add_parser("record", help="run scripts, writing NAME.txt beside each").add_argument(
        "scripts", nargs="+", type=Path
    )
    commands.add_parser("conviction", help="time crash to DOWN").add_argument("--rounds", type=int, default=3)
    generate = commands.add_parser("generate", help="write random scripts of 1,000 statements, one for each seed")
    generate.add_argument("folder", type=Path)
    generate.add_argument("--first", type=int, default=1, help="the first seed")
    generate.add_argument("--count", type=int, default=50)
    arguments = parser.parse_args()

    if arguments.command == "generate":
        arguments.folder.mkdir(parents=True, exist_ok=True)
        for seed in range(arguments.first, arguments.first + arguments.count):
            (arguments.folder / f"seed-{seed}.cql").write_text(generated(seed))
        return

    # There is one cluster, so commands take turns, script by script.
    with (cluster.HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        match arguments.command:
            case "up":
                cluster.up()
            case "down":
                cluster.down()
            case "conviction":
                time_conviction(arguments.rounds)
            case "record":
                for script in arguments.scripts:
                    print(f"{script}: {record(script)} statements", flush=True)
                    fcntl.flock(lock, fcntl.LOCK_UN)
                    time.sleep(0.1)
                    fcntl.flock(lock, fcntl.LOCK_EX)


main()
