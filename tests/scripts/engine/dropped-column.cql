-- What a dropped column held is not a lost write, a stale read or a break in Paxos's order.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int, w int);
CONSISTENCY QUORUM
UPDATE t SET v = 1 WHERE k = 1;
UPDATE t SET v = 2 WHERE k = 2 IF v = null;
ALTER TABLE t DROP v;
SELECT * FROM t;
expect rows 0
INSERT INTO t (k, w) VALUES (2, 2) IF NOT EXISTS;
expect row True
CONSISTENCY SERIAL
SELECT * FROM t WHERE k = 2;
nodetool -h all flush
check
expect text no anomalies
