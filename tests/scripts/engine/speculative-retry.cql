-- A read whose replica has died unnoticed asks another one, unless the table forbids that.
node n1 tokens=-6000000000000000000
node n2 tokens=0
node n3 tokens=6000000000000000000
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
CREATE TABLE strict (k int PRIMARY KEY, v int) WITH speculative_retry = 'NONE';
via n1
CONSISTENCY QUORUM
INSERT INTO t (k, v) VALUES (1, 1);
SELECT * FROM t WHERE k = 1;
run 6s
crash n2
SELECT * FROM t WHERE k = 1;
expect row 1 | 1
expect took < 10ms
SELECT * FROM strict WHERE k = 1;
expect error ReadTimeout 'required_responses': 2, 'received_responses': 1
expect took > 5s
