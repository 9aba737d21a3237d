-- A write that timed out is never rolled back, and a later read spreads it.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
ALTER TABLE crate WITH speculative_retry = 'NONE';
nodetool -h all disablehandoff
CONSISTENCY ALL
INSERT INTO crate (id, label) VALUES (1, 'old');
partition n1 / n2 n3
CONSISTENCY QUORUM
INSERT INTO crate (id, label) VALUES (1, 'new');
expect error WriteTimeout 'required_responses': 2, 'received_responses': 1
expect took > 2s
expect took < 2010ms
heal

-- n2 asks n3, the next replica round the ring.
via n2
SELECT * FROM crate WHERE id = 1;
expect row label=old
-- n1 asks n2, and repairs it before answering.
via n1
SELECT * FROM crate WHERE id = 1;
expect row label=new
peek n2 SELECT * FROM crate WHERE id = 1;
expect row label=new
via n2
SELECT * FROM crate WHERE id = 1;
expect row label=new
