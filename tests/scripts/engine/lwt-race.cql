-- Of three clients that race to register a login, at most one is told that it won, and the row is never another's.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE users (login text PRIMARY KEY, owner text);
client c1 via=n1 consistency=QUORUM
INSERT INTO users (login, owner) VALUES ('ada', 'c1') IF NOT EXISTS; &
client c2 via=n2 consistency=QUORUM
INSERT INTO users (login, owner) VALUES ('ada', 'c2') IF NOT EXISTS; &
client c3 via=n3 consistency=QUORUM
INSERT INTO users (login, owner) VALUES ('ada', 'c3') IF NOT EXISTS; &
wait
expect not 2 of row True
expect not 3 of row True
expect 3 of error none|WriteTimeout
CONSISTENCY SERIAL
SELECT * FROM users WHERE login = 'ada';
expect rows 1
CONSISTENCY QUORUM
BEGIN BATCH
  UPDATE users SET owner = 'nobody' WHERE login = 'ada' IF owner IN ('c1', 'c2', 'c3');
APPLY BATCH;
expect row True
DELETE FROM users WHERE login = 'ada' IF owner = 'c1';
expect row False | nobody
check
expect text no anomalies
