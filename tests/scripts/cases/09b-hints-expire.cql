-- A hint is thrown away once it is older than its table's gc_grace_seconds.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
ALTER TABLE crate WITH gc_grace_seconds = 60;
CONSISTENCY QUORUM
stop n3
INSERT INTO crate (id, label) VALUES (1, 'a');
expect hints = 1
run 5m
start n3
until hints = 0
peek n3 SELECT * FROM crate;
expect rows 0
