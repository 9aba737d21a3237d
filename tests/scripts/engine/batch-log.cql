-- A logged batch whose coordinator dies is replayed by the nodes that keep its copy.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
config hinted_handoff_enabled false
via n1
CONSISTENCY QUORUM
lose MUTATION_REQ from n1
BEGIN BATCH INSERT INTO t (k, v) VALUES (1, 1); INSERT INTO t (k, v) VALUES (2, 2); APPLY BATCH; &
run 100ms
crash n1
wait
expect error ConnectionShutdown
via n2
peek n3 SELECT * FROM t;
expect rows 0
settle
peek n3 SELECT * FROM t;
expect rows 2

heal
start n1
lose BATCH_STORE_REQ
BEGIN BATCH INSERT INTO t (k, v) VALUES (3, 3); INSERT INTO t (k, v) VALUES (4, 4); APPLY BATCH;
expect error WriteTimeout 'write_type': 'BATCH_LOG'
settle
SELECT * FROM t;
expect rows 2
