-- A majority of two copies is both of them, so QUORUM at RF 2 survives no failure.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 2};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CONSISTENCY ALL
INSERT INTO crate (id, label) VALUES (5, 'a');
INSERT INTO crate (id, label) VALUES (1, 'b');
stop n3

CONSISTENCY QUORUM
SELECT * FROM crate WHERE id = 5;
expect row label=a
SELECT * FROM crate WHERE id = 1;
expect error Unavailable \'required_replicas\': 2, \'alive_replicas\': 1
expect took < 10ms
SELECT * FROM crate;
expect error Unavailable
CONSISTENCY ONE
SELECT * FROM crate WHERE id = 1;
expect row label=b
