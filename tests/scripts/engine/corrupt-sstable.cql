-- A checksum catches a damaged SSTable. Other replicas still answer, and scrub and repair mend it.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
CONSISTENCY ALL
fill t rows=20
nodetool -h all flush
corrupt n2 t
SELECT count(*) FROM t;
expect error ReadFailure /127.0.0.2:7000
via n1
CONSISTENCY ONE
SELECT count(*) FROM t;
expect row 20
nodetool -h n2 compact
expect error Refused CorruptSSTableException
nodetool -h n2 scrub
nodetool -h n2 repair -full
peek n2 SELECT count(*) FROM t;
expect row 20
