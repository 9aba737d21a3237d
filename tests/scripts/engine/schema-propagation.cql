-- A node that missed a change to the schema pulls it, and only then gets its hints.
stop n3
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
INSERT INTO t (k, v) VALUES (1, 1);
start n3
settle
expect schemas = 1
peek n3 SELECT * FROM t;
expect row 1 | 1

-- Changes made on both sides of a partition are merged.
partition n1 / n2 n3
settle
via n1
CREATE TABLE left (k int PRIMARY KEY);
via n2
CREATE TABLE right (k int PRIMARY KEY);
SELECT * FROM left;
expect error InvalidRequest
expect schemas = 2
heal
settle
SELECT * FROM left;
expect rows 0

-- A node that has died unnoticed makes a change slow, but not a failure.
crash n3
CREATE TABLE late (k int PRIMARY KEY);
expect warning schema version mismatch detected
expect took >= 10s
