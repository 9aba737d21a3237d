-- A repair within gc_grace_seconds keeps a deleted row deleted.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
nodetool -h all disablehandoff
CONSISTENCY ALL
INSERT INTO crate (id, label) VALUES (1, 'a');
nodetool -h all flush
stop n3
CONSISTENCY QUORUM
DELETE FROM crate WHERE id = 1;
skip 9d
start n3
nodetool repair -full
skip 2d
nodetool -h all flush
nodetool -h all compact
CONSISTENCY ALL
SELECT * FROM crate WHERE id = 1;
expect rows 0
check
expect text no anomalies
