-- A conditional write that timed out may have been accepted. The next round of Paxos finishes it.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CONSISTENCY QUORUM
lose PAXOS_PROPOSE_RSP
INSERT INTO crate (id, label) VALUES (1, 'p') IF NOT EXISTS;
expect error WriteTimeout 'write_type': 'CAS'
heal
SELECT * FROM crate WHERE id = 1;
expect rows 0
CONSISTENCY SERIAL
SELECT * FROM crate WHERE id = 1;
expect row label=p
CONSISTENCY QUORUM
INSERT INTO crate (id, label) VALUES (1, 'p') IF NOT EXISTS;
expect row [applied]=False label=p
check
expect text no anomalies
