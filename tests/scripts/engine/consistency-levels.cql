-- What each level needs, over two datacenters at RF 3 + 3.
cluster nodes=3 dc=east
cluster nodes=3 dc=west
CREATE KEYSPACE demo WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 3, 'west': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
via n1
CONSISTENCY LOCAL_QUORUM
INSERT INTO t (k, v) VALUES (1, 1);
expect took < 5ms
SELECT * FROM t WHERE k = 1;
expect took < 5ms
CONSISTENCY QUORUM
INSERT INTO t (k, v) VALUES (1, 1);
expect took > 60ms
SELECT * FROM t WHERE k = 1;
expect took > 60ms
latency east west 100ms
CONSISTENCY EACH_QUORUM
INSERT INTO t (k, v) VALUES (1, 1);
expect took > 200ms
SELECT * FROM t WHERE k = 1;
expect took > 200ms
CONSISTENCY ALL
INSERT INTO t (k, v) VALUES (1, 1);
expect ok
SELECT * FROM t WHERE k = 1;
expect ok

stop n5 n6
CONSISTENCY QUORUM
INSERT INTO t (k, v) VALUES (1, 1);
expect ok
SELECT * FROM t WHERE k = 1;
expect ok
CONSISTENCY EACH_QUORUM
INSERT INTO t (k, v) VALUES (1, 1);
expect error Unavailable EACH_QUORUM in DC west
SELECT * FROM t WHERE k = 1;
expect error Unavailable EACH_QUORUM in DC west
CONSISTENCY ALL
INSERT INTO t (k, v) VALUES (1, 1);
expect error Unavailable
SELECT * FROM t WHERE k = 1;
expect error Unavailable

stop n2 n3
CONSISTENCY LOCAL_QUORUM
INSERT INTO t (k, v) VALUES (1, 1);
expect error Unavailable
SELECT * FROM t WHERE k = 1;
expect error Unavailable
CONSISTENCY LOCAL_ONE
INSERT INTO t (k, v) VALUES (1, 1);
expect ok
SELECT * FROM t WHERE k = 1;
expect ok
CONSISTENCY TWO
INSERT INTO t (k, v) VALUES (1, 1);
expect ok
SELECT * FROM t WHERE k = 1;
expect ok
CONSISTENCY THREE
INSERT INTO t (k, v) VALUES (1, 1);
expect error Unavailable
SELECT * FROM t WHERE k = 1;
expect error Unavailable
CONSISTENCY ANY
SELECT * FROM t WHERE k = 1;
expect error InvalidRequest ANY ConsistencyLevel is only supported for writes
CONSISTENCY SERIAL
INSERT INTO t (k, v) VALUES (1, 1);
expect error InvalidRequest You must use conditional updates for serializable writes
