-- What Cassandra refuses, and the forced ways round it.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
CONSISTENCY ALL
fill t rows=50
nodetool -h n3 decommission
expect error Refused Not enough live nodes to maintain replication factor in keyspace demo (RF = 3, N = 3)
nodetool removenode n3
expect error Refused is alive and owns this ID
nodetool removenode n1
expect error Refused Cannot remove self
nodetool move 5
expect error Refused more than one token
add replace=n3
expect error Refused Cannot replace a live node
nodetool assassinate n3
expect error Refused Endpoint still alive
start n1
expect error Usage n1 is already running
add n2
expect error Usage There is already a node n2

stop n3
add
expect error Refused strict consistency
add n9 consistent=false
expect n9 normal
start n3
nodetool -h n9 decommission
nodetool -h n3 decommission --force
nodetool -h n2 decommission --force
nodetool decommission --force
expect error Refused decommission would be pointless
CONSISTENCY ONE
SELECT count(*) FROM t;
expect row 50
