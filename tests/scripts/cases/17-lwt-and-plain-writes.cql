-- Paxos and plain writes take their timestamps from different clocks.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CONSISTENCY QUORUM
skew client +5s
DELETE FROM crate WHERE id = 1;
INSERT INTO crate (id, label) VALUES (1, 'a') IF NOT EXISTS;
expect row True
SELECT * FROM crate WHERE id = 1;
expect rows 0

DELETE FROM crate WHERE id = 2 IF EXISTS;
INSERT INTO crate (id, label) VALUES (2, 'a') IF NOT EXISTS;
expect row True
SELECT * FROM crate WHERE id = 2;
expect row label=a
