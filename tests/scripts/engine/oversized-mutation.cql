-- The coordinator refuses a mutation that no commit log could take, so it leaves no hint and no proposal behind.
config commitlog_segment_size 1KiB
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v list<int>);
stop n3
INSERT INTO t (k, v) VALUES (1, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
expect error InvalidRequest oversized mutation
expect hints = 0
INSERT INTO t (k, v) VALUES (1, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]) IF NOT EXISTS;
expect error InvalidRequest oversized mutation
INSERT INTO t (k, v) VALUES (1, [1]) IF NOT EXISTS;
expect row True
start n3
settle

config commitlog_segment_size 32MiB on n1
via n1
CONSISTENCY QUORUM
INSERT INTO t (k, v) VALUES (1, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
expect error WriteFailure UNKNOWN from
