-- Cells expire by the wall clock, which a skip moves, and compaction drops them after gc_grace_seconds.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
CONSISTENCY ALL
INSERT INTO t (k, v) VALUES (1, 1) USING TTL 3600;
nodetool -h all flush
skip 59m
SELECT * FROM t;
expect rows 1
skip 2m
SELECT * FROM t;
expect rows 0
expect sstables = 3
skip 11d
expect sstables = 0

-- A cluster that cannot come to rest says why it will not skip.
lose HINT_REQ
lose MUTATION_REQ
INSERT INTO t (k, v) VALUES (2, 2);
expect error WriteTimeout
skip 1d
expect error Refused has hints to deliver
