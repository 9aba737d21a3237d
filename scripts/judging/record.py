"""Types a script into the real cqlsh and nodetool, line by line, and keeps what they print."""

import contextlib
import io
import shlex
import signal
import time
from pathlib import Path

from cqlshlib import cql3handling, cqlshmain

from . import cluster, layout

PROMPT = ">>> "
# Comments, and the commands that only Ringside has.
SKIPPED = ("--", "expect ", "check", "peek ")

cqlshmain.insert_driver_hooks()
cqlshmain.setup_cqlruleset(cql3handling)
cqlshmain.setup_cqldocs(cql3handling)
# At a terminal cqlsh waits for a key after each page.
cqlshmain.input = print


class Terminal:
    """A cqlsh session and a shell beside it."""

    def __init__(self) -> None:
        self.node = 1
        self.shell = self.connect(None)

    def connect(self, keyspace: str | None) -> cqlshmain.Shell:
        with contextlib.redirect_stdout(io.StringIO()):
            return cqlshmain.Shell(
                cluster.address(self.node),
                cluster.NATIVE_PORT,
                encoding="utf-8",
                keyspace=keyspace,
                request_timeout=60,
                connect_timeout=60,
                disable_history=True,
            )

    def drop_keyspaces(self) -> None:
        for row in list(self.shell.session.execute("SELECT keyspace_name FROM system_schema.keyspaces")):
            if not row["keyspace_name"].startswith("system"):
                self.shell.session.execute(f'DROP KEYSPACE "{row["keyspace_name"]}"')

    def cqlsh(self, line: str) -> str:
        # A Paxos ballot has a coarser clock than the client, and would lose to a write in the same millisecond.
        time.sleep(0.002 * (" IF " in line))
        output = self.shell.query_out = self.shell.stdout = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            if not self.shell.onecmd(line + "\n"):
                print("Incomplete statement")
        # The driver drops its connection over a result that it cannot decode.
        if "DriverException" in output.getvalue():
            self.via(self.node)
        return output.getvalue()

    def via(self, node: int) -> None:
        old, self.node = self.shell, node
        self.shell = self.connect(old.current_keyspace)
        self.shell.consistency_level, self.shell.use_paging = old.consistency_level, old.use_paging
        old.conn.shutdown()

    def run(self, line: str) -> str:
        match line.split():
            case [word, *_] if word in layout.DECLARATIONS:
                pass
            case ["add", node, *words]:
                first = cluster.place_of(1)
                cluster.add(int(node[1:]), layout.place([f"dc={first['dc']}", *words] if first else words))
            case ["fill", numbers, *words]:
                start, end = map(int, numbers.split(".."))
                errors = "".join(self.cqlsh(" ".join(words).replace("$i", str(i))) for i in range(start, end + 1))
                return errors or f"{end + 1 - start} statements done.\n"
            case ["nodetool", "refresh", keyspace, table, "-t", tag]:
                cluster.copy_snapshot_back(self.node, keyspace, table, tag)
                return cluster.nodetool(self.node, ["refresh", keyspace, table])
            case ["nodetool", "-h", "all", *words]:
                return "".join(cluster.nodetool(node, words) for node in cluster.present() if cluster.process_id(node))
            case ["nodetool", "-h", node, *_]:
                return cluster.nodetool(int(node[-1]), shlex.split(line)[3:])
            case ["nodetool", *_]:
                return cluster.nodetool(self.node, shlex.split(line)[1:])
            case ["sstabledump", name]:
                keyspace, table = name.split(".")
                return cluster.sstabledump(self.node, keyspace, table)
            case ["via", node]:
                self.via(int(node[-1]))
            case ["stop" | "crash" as verb, node]:
                cluster.stop(int(node[-1]), signal.SIGTERM if verb == "stop" else signal.SIGKILL)
            case ["start", node]:
                cluster.start(int(node[-1]))
                cluster.wait_until_seen(int(node[-1]))
            case ["run", seconds]:
                time.sleep(float(seconds.removesuffix("s")))
            case _:
                return self.cqlsh(line)
        return ""


def record(script: Path) -> int:
    """Writes the transcript beside the script, and returns the number of statements."""
    lines = [line for line in script.read_text().split("\n") if line and not line.startswith(SKIPPED)]
    cluster.up(layout.declared(lines))
    terminal = Terminal()
    terminal.drop_keyspaces()
    transcript = "".join(f"{PROMPT}{line}\n{terminal.run(line)}" for line in lines)
    terminal.shell.conn.shutdown()
    script.with_suffix(".txt").write_text(transcript.replace(str(cluster.HOME), "$JUDGE_HOME"))
    return len(lines)
