-- R + W > RF: every QUORUM read sees a QUORUM write, though one replica missed it.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
nodetool -h all disablehandoff
CONSISTENCY ALL
fill 1..3 INSERT INTO t (k, v) VALUES ($i, 1);
stop n3
CONSISTENCY QUORUM
fill 1..3 INSERT INTO t (k, v) VALUES ($i, 2);
start n3
settle

via n3
CONSISTENCY ONE
SELECT v FROM t WHERE k = 1;
expect row 1
CONSISTENCY QUORUM
via n1
SELECT v FROM t WHERE k = 1;
expect row 2
SELECT v FROM t WHERE k = 2;
expect row 2
SELECT v FROM t WHERE k = 3;
expect row 2
via n2
SELECT v FROM t WHERE k = 1;
expect row 2
SELECT v FROM t WHERE k = 2;
expect row 2
SELECT v FROM t WHERE k = 3;
expect row 2
via n3
SELECT v FROM t WHERE k = 1;
expect row 2
SELECT v FROM t WHERE k = 2;
expect row 2
SELECT v FROM t WHERE k = 3;
expect row 2

-- Its own QUORUM reads have repaired n3.
CONSISTENCY ONE
SELECT v FROM t WHERE k = 1;
expect row 2
check
expect text 1 anomaly, which Cassandra allows
expect text a write at QUORUM and a read at ONE need share no replica at RF 3
