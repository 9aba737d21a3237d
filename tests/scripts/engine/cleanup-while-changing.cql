-- Only a node that is gaining ranges refuses a cleanup.
cluster nodes=4 num_tokens=1
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
add n5 &
until n5 joining
nodetool -h n1 cleanup
expect ok
nodetool -h n5 cleanup
expect error Refused Not safe to run cleanup
wait
