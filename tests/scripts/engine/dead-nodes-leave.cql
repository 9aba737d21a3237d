-- removenode and both kinds of replacement restore the replicas; assassinate does not.
cluster nodes=6 num_tokens=4
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
CONSISTENCY ALL
fill t rows=200
crash n6
until n6 down
nodetool removenode n6
expect n6 gone
expect replicas agree

stop n5
add n7 replace=n5
expect n5 gone
expect n7 normal
expect replicas agree

stop n4
add n4 replace=n4
expect n4 up
expect replicas agree
expect nodes = 5

stop n3
nodetool assassinate n3
expect n3 gone
expect not replicas agree
nodetool -h all repair -pr
expect replicas agree
SELECT count(*) FROM t;
expect row 200

-- A node that comes back while it is being replaced keeps its tokens, unless it dies again in time.
stop n2
add n8 replace=n2 &
until n8 joining
start n2
wait
expect error Refused Cannot replace a live node
stop n2
add n9 replace=n2 &
until n9 joining
start n2
stop n2
wait
settle
expect n2 gone
expect n9 normal
