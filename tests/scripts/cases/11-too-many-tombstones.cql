-- A replica gives up after stepping over too many tombstones. The failure threshold is a fiftieth of the default here.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
config tombstone_failure_threshold 2000
via n1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
CREATE TABLE inbox (box int, seq int, body text, PRIMARY KEY (box, seq));
CONSISTENCY ALL
fill 1..2002 INSERT INTO inbox (box, seq, body) VALUES (1, $i, 'hello');
fill 1..1001 DELETE FROM inbox WHERE box = 1 AND seq = $i;
SELECT seq FROM inbox WHERE box = 1 LIMIT 1;
expect row 1002
expect warning Read 1 live rows and 1001 tombstone cells

fill 1002..2001 DELETE FROM inbox WHERE box = 1 AND seq = $i;
SELECT seq FROM inbox WHERE box = 1 LIMIT 1;
expect error ReadFailure READ_TOO_MANY_TOMBSTONES
SELECT seq FROM inbox WHERE box = 1 AND seq > 2001 LIMIT 1;
expect row 2002

-- One range tombstone covers them all.
DELETE FROM inbox WHERE box = 1 AND seq <= 2001;
SELECT seq FROM inbox WHERE box = 1 LIMIT 1;
expect row 2002
