-- With hints on, a write that timed out spreads without any read.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
partition n1 / n2 n3
CONSISTENCY QUORUM
INSERT INTO crate (id, label) VALUES (1, 'new');
expect error WriteTimeout
expect hints on n1 = 2
heal
until hints = 0
peek n3 SELECT * FROM crate WHERE id = 1;
expect row label=new
