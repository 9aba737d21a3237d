-- A coordinator whose clock is behind stamps writes that lose to earlier ones.
node n1 dc=dc1 tokens=-6000000000000000000
node n2 dc=dc1 tokens=0
node n3 dc=dc1 tokens=6000000000000000000
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 3};
USE depot;
CREATE TABLE crate (id int PRIMARY KEY, label text, qty int);
skew n2 -30s
client app timestamps=server consistency=QUORUM via=n1
INSERT INTO crate (id, label) VALUES (1, 'first');
run 1s
via n2
INSERT INTO crate (id, label) VALUES (1, 'second');
expect ok
CONSISTENCY ALL
SELECT * FROM crate WHERE id = 1;
expect row label=first
nodetool repair -full
SELECT * FROM crate WHERE id = 1;
expect row label=first
check
expect text lost write: INSERT INTO crate (id, label) VALUES (1, 'second');

-- When the client stamps its writes, the coordinator's clock plays no part.
client app timestamps=client
INSERT INTO crate (id, label) VALUES (1, 'third');
SELECT * FROM crate WHERE id = 1;
expect row label=third
