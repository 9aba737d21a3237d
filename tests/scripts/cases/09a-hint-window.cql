-- Hints are collected for three hours. Those stored in time are still delivered after that.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CONSISTENCY QUORUM
stop n3
skip 1h
INSERT INTO crate (id, label) VALUES (1, 'a');
skip 3h
INSERT INTO crate (id, label) VALUES (2, 'b');
start n3
run 1m
stop n1 n2
via n3
CONSISTENCY ONE
SELECT id FROM crate;
expect rows 1
expect row 1

start n1 n2
nodetool repair -full
SELECT id FROM crate;
expect rows 2
