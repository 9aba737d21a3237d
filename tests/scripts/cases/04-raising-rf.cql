-- Raising the replication factor moves no data, and the new replicas answer while still empty.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 1};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
INSERT INTO crate (id, label) VALUES (1, 'a');
ALTER KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
SELECT * FROM crate WHERE id = 1;
expect rows 0
stop n2
CONSISTENCY QUORUM
SELECT * FROM crate WHERE id = 1;
expect rows 0
start n2
CONSISTENCY ALL
SELECT * FROM crate WHERE id = 1;
expect row label=a
CONSISTENCY ONE
SELECT * FROM crate WHERE id = 1;
expect row label=a
check
expect text replication changed
