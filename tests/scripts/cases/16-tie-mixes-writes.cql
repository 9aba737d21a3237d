-- Conflicts are settled cell by cell, so a tie can give a row that nobody wrote.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CONSISTENCY ALL
UPDATE crate USING TIMESTAMP 700 SET label = 'zinc', qty = 1 WHERE id = 1;
UPDATE crate USING TIMESTAMP 700 SET label = 'alum', qty = 9 WHERE id = 1;
SELECT * FROM crate WHERE id = 1;
expect row 1 | zinc | 9

-- Two sessions each read 9 and write 10: one increment is lost.
via n2
SELECT * FROM crate WHERE id = 1;
expect row qty=9
via n3
SELECT * FROM crate WHERE id = 1;
expect row qty=9
UPDATE crate SET qty = 10 WHERE id = 1;
via n2
UPDATE crate SET qty = 10 WHERE id = 1;
SELECT * FROM crate WHERE id = 1;
expect row qty=10

-- The greater bytes win, so -1 beats 1.
UPDATE crate USING TIMESTAMP 700 SET qty = -1 WHERE id = 2;
UPDATE crate USING TIMESTAMP 700 SET qty = 1 WHERE id = 2;
SELECT * FROM crate WHERE id = 2;
expect row qty=-1
