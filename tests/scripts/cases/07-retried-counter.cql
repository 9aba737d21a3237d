-- A counter update that timed out may have counted, so retrying it counts twice. Hints and repair add nothing.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CREATE TABLE tally (id int PRIMARY KEY, n counter);
CONSISTENCY QUORUM
lose MUTATION_RSP
UPDATE tally SET n = n + 1 WHERE id = 1;
expect error WriteTimeout 'write_type': 'COUNTER'
heal
UPDATE tally SET n = n + 1 WHERE id = 1;
CONSISTENCY ALL
SELECT n FROM tally WHERE id = 1;
expect row 2
expect hints > 0
settle
nodetool repair -full
SELECT n FROM tally WHERE id = 1;
expect row 2
