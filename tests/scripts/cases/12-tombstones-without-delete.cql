-- Writing a whole unfrozen collection, or a null, leaves a tombstone. Adding to a collection does not.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CREATE TABLE shelf (id int PRIMARY KEY, tags set<text>, note text);
CONSISTENCY ALL
UPDATE shelf SET tags = tags + {'y'} WHERE id = 2;
nodetool flush
sstabledump depot.shelf
expect not text deletion_info
INSERT INTO shelf (id, tags, note) VALUES (1, {'x'}, null) USING TIMESTAMP 500;
nodetool flush
sstabledump depot.shelf
expect text "marked_deleted" : "1970-01-01T00:00:00.000499Z"
expect text { "name" : "note", "deletion_info"
