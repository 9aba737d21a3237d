-- One replica missed a delete, and the others' tombstones have expired.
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
skip 11d
nodetool -h n1,n2 flush
nodetool -h n1,n2 compact
start n3
CONSISTENCY ALL
SELECT * FROM crate WHERE id = 1;
expect row label=a
peek n2 SELECT * FROM crate WHERE id = 1;
expect row label=a
check
expect text resurrected row
