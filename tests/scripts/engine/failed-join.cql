-- A node that dies while joining is a pending replica until its peers forget it. It can try again.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
CONSISTENCY ALL
fill t rows=50
add n4 &
until n4 joining
crash n4
wait
expect error Refused n4 went down before it had finished
expect n4 joining
fill t rows=50
expect error WriteTimeout 'required_responses': 4
until n4 gone
fill t rows=50
expect ok
start n4
expect n4 normal
expect replicas agree
