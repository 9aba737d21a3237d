-- A crashed node comes back from its commit log, and gets the rest as hints.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
via n1
CONSISTENCY ALL
INSERT INTO t (k, v) VALUES (1, 1);
run 1s
crash n3
CONSISTENCY QUORUM
INSERT INTO t (k, v) VALUES (2, 2);
until n3 down
INSERT INTO t (k, v) VALUES (3, 3);
expect sstables = 0
expect hints on n1 = 2
peek n3 SELECT k FROM t;
expect rows 1
expect n3 down

nodetool -h n1 pausehandoff
start n3
peek n3 SELECT k FROM t;
expect rows 1
expect row 1
nodetool -h n1 resumehandoff
until hints = 0
peek n3 SELECT k FROM t;
expect rows 3

-- A stop that a crash overtakes is over, even if the node is back at once.
stop n2 &
crash n2
start n2
wait
expect n2 up

-- A frozen process writes no sync marker, so killing it can lose a write that is seconds old.
stop n2 n3
CONSISTENCY ONE
config hinted_handoff_enabled false
INSERT INTO t (k, v) VALUES (4, 4);
freeze n1 10s
run 5s
crash n1
check
expect ok
