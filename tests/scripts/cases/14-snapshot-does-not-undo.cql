-- Restored cells keep their old timestamps, and lose to a newer delete.
cluster nodes=1 dc=dc1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 1};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
INSERT INTO crate (id, label) VALUES (1, 'a');
nodetool snapshot -t keep depot
DELETE FROM crate WHERE id = 1;
nodetool refresh depot crate -t keep
SELECT * FROM crate WHERE id = 1;
expect rows 0
TRUNCATE crate;
nodetool refresh depot crate -t keep
SELECT * FROM crate WHERE id = 1;
expect row label=a
