CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
CREATE TABLE depot.crate (id int, seq int, label text, PRIMARY KEY (id, seq));
CONSISTENCY ALL
TRACING ON
INSERT INTO depot.crate (id, seq, label) VALUES (1, 1, 'a');
nodetool flush depot
SELECT * FROM depot.crate WHERE id = 1;
SELECT * FROM depot.crate WHERE id = 1 AND seq = 1;
SELECT * FROM depot.crate;
