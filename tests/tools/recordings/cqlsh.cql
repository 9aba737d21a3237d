CONSISTENCY
CONSISTENCY quorum;
CONSISTENCY SERIAL
CONSISTENCY ALL
CONSISTENCY most
SERIAL CONSISTENCY
SERIAL CONSISTENCY LOCAL_SERIAL
SERIAL CONSISTENCY ONE
SHOW VERSION
SHOW HOST
SHOW nothing
TRACING
TRACING OFF
TRACING maybe
EXPAND
PAGING
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
CREATE KEYSPACE wide WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 5};
CREATE TABLE wide.t (id int PRIMARY KEY);
INSERT INTO wide.t (id) VALUES (1);
SELECT * FROM wide.t WHERE id = 1;
CREATE KEYSPACE bad WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 3};
USE nowhere;
USE depot;
CREATE TABLE crate (id int, seq int, label text, PRIMARY KEY (id, seq));
SELECT * FROM crate;
INSERT INTO crate (id, seq, label) VALUES (1, 1, 'a');
INSERT INTO crate (id, seq, label) VALUES (1, 2, '日本語');
INSERT INTO crate (id, seq) VALUES (1, 3);
INSERT INTO crate (id, seq, label) VALUES (1, 4, 'a much longer label');
INSERT INTO crate (id, seq, label) VALUES (1, 5, 'e');
SELECT * FROM crate;
SELECT count(*) FROM crate;
SELECT nothing FROM crate;
EXPAND ON
EXPAND ON
SELECT * FROM crate LIMIT 2;
SELECT * FROM crate WHERE id = 9;
INSERT INTO crate (id, seq, label) VALUES (1, 1, 'z') IF NOT EXISTS;
PAGING 2
SELECT * FROM crate;
EXPAND OFF
PAGING
SELECT * FROM crate;
SELECT * FROM crate LIMIT 4;
SELECT * FROM crate WHERE id = 1 AND seq < 5;
PAGING OFF
PAGING OFF
PAGING
SELECT * FROM crate;
PAGING ON
INSERT INTO crate (id, seq, label) VALUES (1, 1, 'z') IF NOT EXISTS;
SOURCE missing
CAPTURE
HELP nothing
