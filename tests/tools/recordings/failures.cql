CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
CREATE TABLE depot.crate (id int PRIMARY KEY);
CONSISTENCY ALL
crash n3
INSERT INTO depot.crate (id) VALUES (5);
SELECT * FROM depot.crate WHERE id = 5;
run 30s
INSERT INTO depot.crate (id) VALUES (5);
TRUNCATE depot.crate;
start n3
run 10s
