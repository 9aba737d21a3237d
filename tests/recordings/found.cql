-- One small case of each kind of difference that generated scripts have shown.
CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2};
USE ks;
CONSISTENCY QUORUM;
PAGING OFF;
CREATE TABLE t (k int, c int, s int static, sl list<int> static, v int, w int, PRIMARY KEY (k, c)) WITH CLUSTERING ORDER BY (c DESC);

-- A static column is appended to once for each row of an IN.
UPDATE t SET sl = sl + [1], v = 1, s = 1 WHERE k = 1 AND c IN (1, 2, 3);
SELECT * FROM t;
-- Selecting only static columns rules out clustering restrictions, even within functions.
SELECT max(s), k FROM t WHERE k = 1 AND c = 1;
-- Null is a bound that lies before every row on disk.
SELECT c FROM t WHERE k = 1 AND c > null;
SELECT c FROM t WHERE k = 1 AND c < null;
-- Sorting across partitions selects its columns too.
SELECT DISTINCT k FROM t WHERE k IN (1, 2) ORDER BY c;
-- Token bounds in the wrong order wrap when they filter keys, and not when they scan.
SELECT c FROM t WHERE token(k) > 0 AND token(k) <= token(1) AND k = 1;
SELECT c FROM t WHERE token(k) > 0 AND token(k) <= token(1);
-- A failed condition shows regular columns before static ones, and rows only for the columns that were read.
UPDATE t SET v = 2 WHERE k = 1 AND c = 1 IF s = 2 AND v = 1;
UPDATE t SET v = 2 WHERE k = 1 AND c = 9 IF v = 1;
UPDATE t SET v = 2, s = 2 WHERE k = 1 AND c = 9 IF v = 1;
-- No statement of a conditional batch may use IN.
BEGIN BATCH DELETE FROM t WHERE k = 1 AND c IN (); UPDATE t SET v = 2 WHERE k = 1 AND c = 1 IF v = 0; APPLY BATCH;
-- A frozen collection in descending order takes no CONTAINS.
CREATE TABLE d (k int, c frozen<set<int>>, PRIMARY KEY (k, c)) WITH CLUSTERING ORDER BY (c DESC);
SELECT * FROM d WHERE c CONTAINS 1 ALLOW FILTERING;
-- A storage-attached index rules out IN among several filters when replicas must be reconciled.
CREATE TABLE i (p int, q int, v int, w int, PRIMARY KEY ((p, q)));
CREATE INDEX ON i (v) USING 'sai';
run 5s
SELECT * FROM i WHERE v = 1 AND w IN (1, 2) ALLOW FILTERING;
-- With token(), IN on part of the partition key is only a filter.
SELECT * FROM i WHERE token(p, q) > 0 AND p IN (1, 2) AND v = 1 ALLOW FILTERING;
-- A null among the choices of a filter matches nothing, and an IN beside token() brings no warning.
SELECT count(*) FROM i WHERE token(p, q) > 0 AND p IN (1, null) ALLOW FILTERING;
-- With only static conditions, a failure shows the first row and not the one that is written to.
UPDATE t SET v = 2 WHERE k = 1 AND c = 9 IF s = 5;
BEGIN BATCH DELETE FROM t WHERE k = 1 AND c = 1 IF s = 5; APPLY BATCH;
-- A column in descending order is not quite of its own type.
SELECT CAST(c AS int), CAST(k AS int) FROM t;
-- An integer beside a decimal goes by way of a double, and a remainder has Java's scale.
CREATE TABLE n (k text, c int, de decimal, vi varint, m map<text, int>, PRIMARY KEY (k, c));
INSERT INTO n (k, c, de, vi) VALUES ('a', 2, 1.5, 0);
INSERT INTO n (k, c, de, vi) VALUES ('a', 3, 1e3, 128);
SELECT de * c, de - c, vi % 0.5, de % c, de / c, -de FROM n;
-- A heading does not double its quotes.
SELECT m['it''s'] FROM n;
-- An empty key is refused only if there is something to read.
SELECT * FROM n WHERE k = '' AND c > 1 AND c < 0;
UPDATE n SET de = 1 WHERE k = '' AND c IN ();
-- Empty braces are no value of a user type.
CREATE TYPE pair (x int, y text);
ALTER TABLE n ADD u pair;
UPDATE n SET u = {} WHERE k = 'a' AND c = 2;
