-- What was written under periodic sync is not at risk once every write is to be synced.
cluster nodes=1
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
CREATE TABLE demo.t (k int PRIMARY KEY);
INSERT INTO demo.t (k) VALUES (1);
config commitlog_sync batch
poweroff n1
start n1
SELECT * FROM demo.t;
expect rows 1
