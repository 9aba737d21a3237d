-- Two nodes that cannot hear each other each add a column. What was written to one never shows in the other.
cluster nodes=2
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
partition n1 / n2
until n1 down
until n2 down
via n1
ALTER TABLE t ADD name text;
INSERT INTO t (k, v, name) VALUES (1, 1, 'four');
nodetool -h n1 flush
via n2
ALTER TABLE t ADD age int;
heal
settle
CONSISTENCY ALL
SELECT k, v, age FROM t;
expect row 1 | 1 | null
sstabledump -h n1 demo.t
expect ok

-- Nor does a later change bring back a table that the other has dropped.
partition n1 / n2
until n1 down
until n2 down
via n1
DROP TABLE t;
via n2
ALTER TABLE t ADD city text;
heal
settle
SELECT * FROM t;
expect error InvalidRequest does not exist
CREATE TABLE t (k int PRIMARY KEY);
SELECT * FROM t;
expect rows 0

-- Nor does an earlier CREATE of the same name.
partition n1 / n2
until n1 down
until n2 down
via n1
CREATE TABLE u (k int PRIMARY KEY);
via n2
CREATE TABLE u (k int PRIMARY KEY);
via n1
DROP TABLE u;
heal
settle
SELECT * FROM u;
expect error InvalidRequest does not exist
