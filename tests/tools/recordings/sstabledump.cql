CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
USE depot;
CONSISTENCY ALL
CREATE TABLE shelf (id int PRIMARY KEY, tags set<text>, note text);
INSERT INTO shelf (id, tags, note) VALUES (1, {'x'}, null) USING TIMESTAMP 500;
UPDATE shelf USING TIMESTAMP 1700000000123456 SET tags = tags + {'y'} WHERE id = 2;
DELETE FROM shelf USING TIMESTAMP 1700000000000000 WHERE id = 3;
INSERT INTO shelf (id, note) VALUES (4, 'say "hi" é') USING TIMESTAMP 1700000000120000 AND TTL 86400;
INSERT INTO shelf (id) VALUES (5) USING TIMESTAMP 7;
UPDATE shelf USING TIMESTAMP 9 AND TTL 5000 SET note = 'later' WHERE id = 5;
CREATE TABLE log (site text, day date, hour int, name text, total int STATIC, v double, PRIMARY KEY ((site, day), hour, name));
INSERT INTO log (site, day, hour, name, total, v) VALUES ('a:b', '2024-01-02', 1, 'x', 7, 1.5) USING TIMESTAMP 10;
INSERT INTO log (site, day, hour, name, v) VALUES ('a:b', '2024-01-02', 4, 'y', 100) USING TIMESTAMP 30;
DELETE FROM log USING TIMESTAMP 20 WHERE site = 'a:b' AND day = '2024-01-02' AND hour = 2 AND name = 'x';
DELETE FROM log USING TIMESTAMP 20 WHERE site = 'a:b' AND day = '2024-01-02' AND hour > 3 AND hour <= 6;
DELETE FROM log USING TIMESTAMP 21 WHERE site = 'a:b' AND day = '2024-01-02' AND hour >= 6 AND hour < 8;
DELETE FROM log USING TIMESTAMP 22 WHERE site = 'a:b' AND day = '2024-01-02' AND hour > 20;
DELETE FROM log USING TIMESTAMP 23 WHERE site = 'c' AND day = '2024-01-02' AND hour = 5;
DELETE FROM log USING TIMESTAMP 23 WHERE site = 'c' AND day = '2024-01-02' AND hour < 2;
CREATE TYPE place (street text, number int);
CREATE TABLE kinds (k timestamp, c timestamp, b blob, f boolean, d decimal, i inet, m map<text, int>, z frozen<list<int>>, p place, t tuple<int, text>, u uuid, n bigint, e time, PRIMARY KEY (k, c)) WITH CLUSTERING ORDER BY (c DESC);
INSERT INTO kinds (k, c, b, f, d, i, m, z, p, t, u, n, e) VALUES ('2024-01-02 03:04:05+0000', '2024-01-02 03:04:05.678+0000', 0xcafe, true, 1.50, '10.0.0.1', {'a': 1, 'b': 2}, [1, 2], {street: 's', number: 3}, (1, 'a'), 11111111-1111-1111-1111-111111111111, 9, '08:12:54') USING TIMESTAMP 100;
DELETE m['a'] FROM kinds USING TIMESTAMP 101 WHERE k = '2024-01-02 03:04:05+0000' AND c = '2024-01-02 03:04:05.678+0000';
nodetool flush depot
sstabledump depot.shelf
sstabledump depot.log
sstabledump depot.kinds
