-- A tombstone cannot go while the data that it hides is in an SSTable outside the compaction.
cluster nodes=1 dc=dc1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 1};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
nodetool disableautocompaction
INSERT INTO crate (id, label) VALUES (1, 'a');
nodetool flush
DELETE FROM crate WHERE id = 1;
nodetool flush
skip 11d
nodetool compact --user-defined nb-2-big-Data.db
expect sstables = 2
sstabledump nb-3-big-Data.db
expect text marked_deleted
SELECT * FROM crate WHERE id = 1;
expect rows 0
nodetool compact depot crate
expect sstables = 0
SELECT * FROM crate WHERE id = 1;
expect rows 0
