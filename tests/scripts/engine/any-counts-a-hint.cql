-- At ANY a hint is enough, though no read can see it until it is delivered.
node n1 tokens=-6000000000000000000
node n2 tokens=0
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
CREATE TABLE demo.t (k int PRIMARY KEY, v int);
stop n2
INSERT INTO demo.t (k, v) VALUES (1, 1);
expect error Unavailable
CONSISTENCY ANY
INSERT INTO demo.t (k, v) VALUES (1, 2);
expect took < 5ms
start n2
until hints = 0
CONSISTENCY ONE
SELECT v FROM demo.t WHERE k = 1;
expect row 2
