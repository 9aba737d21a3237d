-- A new datacenter is empty until it is rebuilt from the old one.
cluster nodes=3 dc=east
CREATE KEYSPACE demo WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
fill t rows=50
add n4 dc=west &
add n5 dc=west &
wait
expect 2 of ok
ALTER KEYSPACE demo WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 3, 'west': 2};
client far dc=west consistency=LOCAL_QUORUM
SELECT count(*) FROM t;
expect row 0
nodetool -h n4 rebuild north
expect error Refused not a valid datacenter
nodetool -h west rebuild east
SELECT count(*) FROM t;
expect row 50
