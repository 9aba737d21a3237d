-- The commit log is synced every 10 s, so a power cut can lose acknowledged writes and a killed process cannot.
cluster nodes=1 dc=dc1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 1};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
INSERT INTO crate (id, label) VALUES (1, 'a');
run 15s
fill 100..199 INSERT INTO crate (id, label) VALUES ($i, 'unsynced');
poweroff n1
expect sstables = 0
start n1
SELECT * FROM crate WHERE id = 1;
expect row label=a
SELECT id FROM crate;
expect rows < 101
check
expect text n1 lost power

INSERT INTO crate (id, label) VALUES (2, 'b');
run 1s
crash n1
start n1
SELECT * FROM crate WHERE id = 2;
expect row label=b

config commitlog_sync batch
INSERT INTO crate (id, label) VALUES (3, 'c');
poweroff n1
start n1
SELECT * FROM crate WHERE id = 3;
expect row label=c
