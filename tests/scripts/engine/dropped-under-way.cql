-- A table or keyspace can be altered, emptied or dropped in the middle of anything.
cluster nodes=4 num_tokens=2
config stream_throughput_outbound 1KiB/s
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
CREATE TABLE u (k int PRIMARY KEY, v int);
CREATE TABLE w (k int PRIMARY KEY, v int);
CONSISTENCY QUORUM
fill t rows=100
fill u rows=100
fill w rows=100
traffic t rate=1

-- During a join's streaming.
add n5 &
until n5 joining
run 30s
DROP TABLE t;
ALTER TABLE u DROP v;
wait
expect ok
expect replicas agree
expect failed > 0
traffic off

-- During a flush and a compaction.
fill u rows=100
nodetool -h n1 flush &
nodetool -h n1 compact &
run 15ms
DROP TABLE u;
wait
expect 2 of ok

-- During a repair.
lose VALIDATION_REQ
nodetool -h n1 repair -full &
run 1us
DROP TABLE w;
heal
wait
expect error Refused does not have the table

-- During a decommission.
CREATE TABLE t (k int PRIMARY KEY, v int);
fill t rows=100
nodetool -h n5 decommission &
run 30100ms
DROP KEYSPACE demo;
wait
expect ok
expect nodes = 4
settle
check
