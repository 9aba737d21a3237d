-- Each replica missed a different delete. Their first rows cancel out, and the coordinator reads on.
cluster nodes=2
config hinted_handoff_enabled false
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2};
USE demo;
CREATE TABLE t (k int, c int, PRIMARY KEY (k, c)) WITH read_repair = 'NONE';
CONSISTENCY ALL
fill 1..3 INSERT INTO t (k, c) VALUES (1, $i);
CONSISTENCY ONE
stop n2
DELETE FROM t WHERE k = 1 AND c = 1;
start n2
stop n1
DELETE FROM t WHERE k = 1 AND c = 2;
start n1
CONSISTENCY ALL
SELECT c FROM t WHERE k = 1 LIMIT 1;
expect row 3
SELECT c FROM t LIMIT 1;
expect row 3
expect not replicas agree
nodetool repair -full
expect replicas agree
