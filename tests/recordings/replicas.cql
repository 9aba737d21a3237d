-- Queries over replicas that disagree.
CREATE KEYSPACE ks WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE ks;
CREATE TABLE t (k int, c int, v int, w int, PRIMARY KEY (k, c));
CREATE INDEX ON t (v);
CREATE INDEX ON t (w) USING 'sai';
run 5s
CONSISTENCY ALL;
UPDATE t SET v = 1, w = 1 WHERE k IN (1, 2, 3, 4, 5) AND c IN (1, 2, 3, 4);
nodetool -h n1 disablehandoff
stop n3
run 5s
CONSISTENCY QUORUM;
UPDATE t SET v = 2 WHERE k = 1 AND c < 5;
UPDATE t SET v = 2 WHERE k = 1 AND c IN (1, 2, 3);
UPDATE t SET w = 2 WHERE k = 2 AND c IN (1, 2, 3);
DELETE FROM t WHERE k = 3 AND c IN (1, 2, 3);
DELETE FROM t WHERE k = 4 AND c <= 2;
UPDATE t SET v = 3 WHERE k = 5 AND c = 1;
start n3
run 15s
nodetool -h n1 enablehandoff
via n3
CONSISTENCY ALL;
-- Only n3 lists the old values in its indexes.
SELECT * FROM t WHERE k = 1 AND v = 1;
SELECT * FROM t WHERE k = 2 AND w = 1 LIMIT 1;
-- n3 fills the limit with rows that the others have deleted.
SELECT * FROM t WHERE k = 3 LIMIT 1;
SELECT * FROM t WHERE k = 4 PER PARTITION LIMIT 1;
SELECT k, c FROM t WHERE v = 1;
SELECT k, c FROM t WHERE v > 1 ALLOW FILTERING;
