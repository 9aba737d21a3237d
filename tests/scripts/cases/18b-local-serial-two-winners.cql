-- LOCAL_SERIAL lets each datacenter have a winner. SERIAL lets neither side of a partition have one.
cluster nodes=3 dc=dc1
cluster nodes=3 dc=dc2
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3, 'dc2': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
partition dc1 / dc2
settle

client one dc=dc1 consistency=LOCAL_QUORUM
INSERT INTO crate (id, label) VALUES (2, 'one') IF NOT EXISTS;
expect error Unavailable
SERIAL CONSISTENCY LOCAL_SERIAL
INSERT INTO crate (id, label) VALUES (2, 'one') IF NOT EXISTS;
expect row True
client two dc=dc2 consistency=LOCAL_QUORUM
INSERT INTO crate (id, label) VALUES (2, 'two') IF NOT EXISTS;
expect error Unavailable
SERIAL CONSISTENCY LOCAL_SERIAL
INSERT INTO crate (id, label) VALUES (2, 'two') IF NOT EXISTS;
expect row True

heal
settle
peek n1 SELECT * FROM crate WHERE id = 2;
expect row label=two
check
expect text LOCAL_SERIAL orders statements only within one datacenter
