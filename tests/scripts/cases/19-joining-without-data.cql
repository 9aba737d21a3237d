-- Nodes that join with auto_bootstrap off own ranges whose data they never got.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CONSISTENCY ALL
INSERT INTO crate (id, label) VALUES (1, 'a');
INSERT INTO crate (id, label) VALUES (2, 'b');
INSERT INTO crate (id, label) VALUES (5, 'c');
add n4 tokens=-4000000000000000000 auto_bootstrap=false
run 20s
CONSISTENCY QUORUM
SELECT * FROM crate WHERE id = 5;
expect row label=c

add n5 tokens=-3900000000000000000 auto_bootstrap=false
add n6 tokens=-3800000000000000000 auto_bootstrap=false
run 20s
nodetool -h all repair -full depot
CONSISTENCY ALL
SELECT * FROM crate WHERE id = 1;
expect rows 0
SELECT * FROM crate WHERE id = 2;
expect row label=b
check
expect text n4 joined without streaming any data

nodetool -h n6 decommission
nodetool -h n5 decommission
nodetool -h n4 decommission
CONSISTENCY QUORUM
SELECT * FROM crate WHERE id = 1;
expect row label=a
