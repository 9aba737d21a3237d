-- A flush or compaction ends when its own work is done, though writes never let the store rest.
cluster nodes=1
config memtable_heap_space 1KiB
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};
USE demo;
CREATE TABLE t (k int PRIMARY KEY, v int);
traffic t rate=400 reads=0% keys=20
run 200ms
nodetool flush
expect took < 3s
nodetool compact
expect took < 3s
