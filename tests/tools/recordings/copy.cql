CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
COPY crate TO STDOUT;
USE depot;
CONSISTENCY ALL
CREATE TABLE crate (id int PRIMARY KEY, a text, b boolean, c double);
COPY crate FROM 'tests/tools/recordings/crate.csv' WITH HEADER = true;
SELECT * FROM crate;
COPY crate TO STDOUT WITH HEADER = true AND NULL = 'NA' AND DELIMITER = '|' AND BOOLSTYLE = 'y,n' AND BEGINTOKEN = '1634052884888577605' AND ENDTOKEN = '1634052884888577606';
COPY crate (id, z) TO STDOUT;
COPY nothing TO STDOUT;
COPY crate TO STDOUT WITH colour = 'red';
COPY crate;
CREATE TYPE place (street text, number int);
CREATE TABLE kinds (k int PRIMARY KEY, c timestamp, b blob, d decimal, f float, g double, i inet, m map<text, int>, l list<text>, p place, t tuple<int, text>, u set<timestamp>, s text, e time, y date);
INSERT INTO kinds (k, c, b, d, f, g, i, m, l, p, t, u, s, e, y) VALUES (1234567, '2024-01-02 03:04:05.678+0000', 0xcafe, 1.50, 3.14159274, 1234.56789012345678, '10.0.0.1', {'a': 1, 'b': 2}, ['it''s', 'x"y'], {street: 's', number: 3}, (1, 'a'), {'2024-01-02'}, '"q" é', '08:12:54', '2024-01-02');
COPY kinds TO STDOUT;
SELECT * FROM kinds;
COPY kinds (k, f, g, c) TO STDOUT WITH DECIMALSEP = ',' AND THOUSANDSSEP = '.' AND DELIMITER = ';' AND DATETIMEFORMAT = '%d/%m/%Y %H:%M' AND DOUBLEPRECISION = 2;
