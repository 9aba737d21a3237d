-- Which error a dead replica gives depends on whether the coordinator has noticed yet.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CONSISTENCY ALL
crash n3
INSERT INTO crate (id, label) VALUES (1, 'a');
expect error WriteTimeout
run 30s
INSERT INTO crate (id, label) VALUES (2, 'b');
expect error Unavailable
expect hints = 1
CONSISTENCY ONE
SELECT id FROM crate;
expect rows 1
expect row 1

-- A clean shutdown is announced.
stop n2 &
run 10ms
expect n2 down
