-- A node that gives up a range keeps its data until a cleanup.
node n1 tokens=-6000000000000000000
node n2 tokens=0
node n3 tokens=6000000000000000000
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
fill 1..6 INSERT INTO t (k, v) VALUES ($i, 0);
peek n2 SELECT k FROM t;
expect rows 3
nodetool -h n2 move -- -4000000000000000000
SELECT count(*) FROM t;
expect row 6
peek n2 SELECT k FROM t;
expect rows 3
nodetool -h n2 cleanup
peek n2 SELECT k FROM t;
expect rows 1
expect row 1
