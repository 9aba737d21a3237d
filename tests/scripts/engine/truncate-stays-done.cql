-- Nothing that was written before a TRUNCATE comes back after it, however shortly before.
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
via n1
CONSISTENCY ONE
config write_request_timeout 10ms
lose MUTATION_REQ to n3
INSERT INTO t (k, v) VALUES (1, 1);
until hints = 1
heal
TRUNCATE t;
until hints = 0
peek n3 SELECT * FROM t;
expect rows 0

-- Nor does a stream that had begun.
config write_request_timeout 2s
config stream_throughput_outbound 1KiB/s
fill t rows=400
nodetool -h n2 rebuild &
run 1s
TRUNCATE t;
wait
expect ok
peek n2 SELECT * FROM t;
expect rows 0

-- A stream that begins afterwards is kept, even if the receiver's clock has gone back meanwhile.
config stream_throughput_outbound 24MiB/s
config hinted_handoff_enabled false
stop n3
INSERT INTO t (k, v) VALUES (1, 1);
start n3
skew n3 -1h
nodetool -h n1 repair
peek n3 SELECT * FROM t;
expect rows 1
