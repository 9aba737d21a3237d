@recording format=1 engine=1 defaults=cassandra-5.0 seed=1
cluster nodes=6 racks=3 num_tokens=4
config memtable_heap_space 3KiB
CREATE KEYSPACE demo WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE users (login text PRIMARY KEY, city text);
CONSISTENCY QUORUM
fill users rows=78
traffic users rate=5 reads=20 keys=48
INSERT INTO users (login, city) VALUES ('alice', 'London');
run 100ms
@at 0.476592s
@enter text="INSERT INTO users (login, city) VALUES ('mine', 'it''s\n环');"
nodetool status
CREATE ROLE ada WITH HASHED PASSWORD = '$pbkdf2-sha256$299068e6da1b71ad955db8a5111d4824' AND LOGIN = true;
client app consistency=QUORUM keyspace=demo
TRACING ON
@enter text="INSERT INTO demo.users (login, city) VALUES ('bo', 'Lima');" client="app"
TRACING OFF
stop n3
DELETE FROM users WHERE login = 'bo';
skip 4h
start n3
UPDATE users SET city = 'Oslo' WHERE login = 'alice' IF city = 'Rome';
@enter text="SELECT login, city\nFROM users WHERE login = 'mine'"
@at 13.355883s
add &
@view key="mine" keyspace="demo" node="n2" panel="request" table="users"
@outcomes 0 0 0 0 0 0 0 0 0 0 0 0 3fe1 0 0 - 0 0 0 0
@outcomes 0 54a5 e771 -
@end 31.873814s succeeded=113 failed=0
