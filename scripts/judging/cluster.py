"""Real Cassandra nodes on 127.0.0.1 and up, and the Java tools that come with them."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from .layout import Layout, Place

HOME = Path(os.environ["JUDGE_HOME"])
NODES = (1, 2, 3)
NATIVE_PORT = 9042

# What Cassandra reaches for inside Java 17.
EXPORTS = """java.base/jdk.internal.misc java.base/jdk.internal.ref java.base/sun.nio.ch java.sql/java.sql
    java.management.rmi/com.sun.jmx.remote.internal.rmi java.management/com.sun.jmx.remote.security
    java.rmi/sun.rmi.registry java.rmi/sun.rmi.server java.base/java.lang.ref jdk.unsupported/sun.misc""".split()
OPENS = """java.base/java.lang.module java.base/jdk.internal.loader java.base/jdk.internal.ref
    java.base/jdk.internal.reflect java.base/jdk.internal.math java.base/jdk.internal.module
    java.base/jdk.internal.util.jar jdk.management/com.sun.management.internal java.base/sun.nio.ch java.base/java.io
    java.base/java.nio java.base/java.util.concurrent java.base/java.util java.base/java.util.concurrent.atomic
    java.base/java.lang java.base/java.math java.base/java.lang.reflect java.base/java.net""".split()

LOGBACK = """<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date{ISO8601} %-5level %msg%n</pattern></encoder>
  </appender>
  <root level="LEVEL"><appender-ref ref="out"/></root>
</configuration>"""


def folder(node: int) -> Path:
    return HOME / "nodes" / f"n{node}"


def rack_file(node: int) -> Path:
    return folder(node) / "cassandra-rackdc.properties"


def address(node: int) -> str:
    return f"127.0.0.{node}"


def jmx_port(node: int) -> int:
    return 7100 + node


def log(node: int) -> str:
    return (folder(node) / "log").read_text()


def present() -> list[int]:
    return sorted(int(path.name[1:]) for path in HOME.glob("nodes/n*"))


def place_of(node: int) -> Place | None:
    """What a script declared for the node, unless it is one of the usual three."""
    file = folder(node) / "place.json"
    return json.loads(file.read_text()) if file.exists() else None


def settings(node: int) -> dict[str, object]:
    """The values of the cassandra.yaml that ships with 5.0, where they differ from the built-in ones."""
    seeds = {"class_name": "org.apache.cassandra.locator.SimpleSeedProvider", "parameters": [{"seeds": address(1)}]}
    memtables = {
        "skiplist": {"class_name": "SkipListMemtable"},
        "trie": {"class_name": "TrieMemtable"},
        "default": {"inherits": "skiplist"},
    }
    return {
        "cluster_name": "Test Cluster",
        "num_tokens": 16,
        "allocate_tokens_for_local_replication_factor": 3,
        "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
        "endpoint_snitch": "SimpleSnitch",
        "commitlog_sync": "periodic",
        "commitlog_sync_period": "10000ms",
        "seed_provider": [seeds],
        "listen_address": address(node),
        "rpc_address": address(node),
        "native_transport_port": NATIVE_PORT,
        "memtable": {"configurations": memtables},
        # Thousands of tables come and go, and nobody wants their snapshots.
        "auto_snapshot": False,
    }


def java(node: int, log_level: str) -> list[str]:
    logback = HOME / f"logback-{log_level}.xml"
    logback.write_text(LOGBACK.replace("LEVEL", log_level))
    return [
        *("java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{HOME}/lib/*"),
        *(f"--add-exports={package}=ALL-UNNAMED" for package in EXPORTS),
        *(f"--add-opens={package}=ALL-UNNAMED" for package in OPENS),
        f"-javaagent:{next(HOME.glob('lib/jamm-*.jar'))}",
        f"-Dlogback.configurationFile={logback}",
        f"-Dcassandra.config={(folder(node) / 'cassandra.yaml').as_uri()}",
        f"-Dcassandra-rackdc.properties={rack_file(node).as_uri()}",
        f"-Dcassandra.storagedir={folder(node)}",
        "-Djava.net.preferIPv4Stack=true",
        "-Duser.timezone=UTC",
        "-Dfile.encoding=UTF-8",
    ]


def process_id(node: int) -> int | None:
    """The node's process, if the one that we started is still running."""
    pid_file = folder(node) / "pid"
    if not pid_file.exists():
        return None
    pid = pid_file.read_text()
    command = subprocess.run(["ps", "-ww", "-o", "args=", "-p", pid], capture_output=True, text=True, check=False)
    return int(pid) if f"storagedir={folder(node)}" in command.stdout else None


def wait_until(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 400
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}. The logs are under {HOME / 'nodes'}.")
        time.sleep(0.2)


def start(node: int) -> None:
    if process_id(node):
        return
    folder(node).mkdir(parents=True, exist_ok=True)
    yaml = settings(node)
    if place := place_of(node):
        yaml |= {"endpoint_snitch": "GossipingPropertyFileSnitch", **place["yaml"]}
        rack_file(node).write_text(f"dc={place['dc']}\nrack={place['rack']}\n")
    (folder(node) / "cassandra.yaml").write_text(json.dumps(yaml))
    options = [
        f"-Dcassandra.jmx.local.port={jmx_port(node)}",
        "-Dcassandra-foreground=yes",
        "-Dcassandra.ring_delay_ms=5000",
        "-Dcassandra.skip_wait_for_gossip_to_settle=0",
        "-Dcassandra.test.flush_local_schema_changes=false",
    ]
    command = ["nice", *java(node, "INFO"), *options, "org.apache.cassandra.service.CassandraDaemon"]
    with (folder(node) / "log").open("w") as output:
        server = subprocess.Popen(
            command, cwd=folder(node), stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    (folder(node) / "pid").write_text(str(server.pid))
    wait_until(f"n{node} to start", lambda: server.poll() is not None or "Startup complete" in log(node))
    if server.poll() is not None:
        raise SystemExit(f"n{node} did not start:\n{log(node)[-2000:]}")


def stop(node: int, how: signal.Signals) -> None:
    if pid := process_id(node):
        os.kill(pid, how)
        wait_until(f"n{node} to stop", lambda: process_id(node) is None)


def add(node: int, place: Place) -> None:
    folder(node).mkdir(parents=True, exist_ok=True)
    (folder(node) / "place.json").write_text(json.dumps(place))
    start(node)
    wait_until_seen(node)


def wait_until_seen(node: int) -> None:
    """Until the node and the other running ones have last logged each other as UP."""

    def sees(observer: int, other: int) -> bool:
        return log(observer).rpartition(f"/{address(other)}:7000 is now ")[2].startswith("UP")

    others = [other for other in present() if other != node and process_id(other)]
    wait_until(f"n{node} to be seen", lambda: all(sees(node, other) and sees(other, node) for other in others))


def up(layout: Layout | None = None) -> None:
    """Starts the declared cluster or else the usual one, in place of any other."""
    wanted: dict[int, Place | None] = dict(layout.items()) if layout else dict.fromkeys(NODES)
    if {node: place_of(node) for node in present()} != wanted:
        down()
    for node, place in wanted.items():
        if place:
            add(node, place)
        else:
            start(node)


def down() -> None:
    """Ends the nodes and removes their data, so that the next cluster is a new one."""
    for node in present():
        stop(node, signal.SIGKILL)
        shutil.rmtree(folder(node))


def tool(node: int, name: str, arguments: list[str]) -> str:
    command = [*java(node, "OFF"), f"org.apache.cassandra.tools.{name}", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False).stdout


def nodetool(node: int, arguments: list[str]) -> str:
    return tool(node, "NodeTool", ["-h", "127.0.0.1", "-p", str(jmx_port(node)), *arguments])


def sstabledump(node: int, keyspace: str, table: str) -> str:
    files = sorted(folder(node).glob(f"data/{keyspace}/{table}-*/*-Data.db"))
    return "".join(tool(node, "SSTableExport", [str(file)]) for file in files)


def copy_snapshot_back(node: int, keyspace: str, table: str, tag: str) -> None:
    for file in folder(node).glob(f"data/{keyspace}/{table}-*/snapshots/{tag}/*-big-*"):
        # Under another generation, since the original may still be live.
        shutil.copy(file, file.parents[2] / file.name.replace("nb-", "nb-900", 1))
