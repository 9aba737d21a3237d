-- Contact points, timeouts and retry policies.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
poweroff n3
client slow contact=n3 connect_timeout=2s
expect error NoHostAvailable
expect took >= 2s
client slow contact=n3,n1 connect_timeout=2s
expect ok
stop n2
client other contact=n2
expect error NoHostAvailable Connection refused
settle
run 30s

client strict consistency=QUORUM retry=fallthrough
INSERT INTO t (k, v) VALUES (1, 1);
expect error Unavailable
client lenient consistency=QUORUM retry=downgrading
INSERT INTO t (k, v) VALUES (1, 1);
expect ok

start n2 n3
freeze n1 5s
client hasty via=n1 timeout=1s
SELECT * FROM t WHERE k = 1;
expect error OperationTimedOut
expect took = 1s
settle

-- Only an idempotent statement is sent again when its connection closes. The rotation sends both to n1.
client once consistency=ONE token_aware=false
slow all 50ms
INSERT INTO t (k, v) VALUES (5, 1); &
client twice consistency=ONE token_aware=false idempotent=true
INSERT INTO t (k, v) VALUES (5, 2); &
crash n1
wait
expect 1 of error ConnectionShutdown
expect 1 of ok

-- What was sent to a frozen process dies with it.
heal
start n1
freeze n2 5s
client ghost via=n2
INSERT INTO t (k, v) VALUES (9, 9); &
run 1s
crash n2
start n2
wait
expect error ConnectionShutdown
run 10s
SELECT * FROM t WHERE k = 9;
expect rows 0
