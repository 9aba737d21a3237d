-- Commands as people type them.
Cluster NODES=3 Partitioner=Murmur3Partitioner
node n4 num_tokens=2
node n5 tokens=1,2 num_tokens=3
expect error Usage 'num_tokens is 3'
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
CREATE TABLE demo.t (k int PRIMARY KEY, v int);
via localhost # a shell's comment
SELECT listen_address FROM system.local;
expect not warning
EXPECT ROW listen_address=127.0.0.1
expect rows=1
expect hints<=0
add num_tokens=3
nodetool -h n4 status
expect text '127.0.0.4  0 bytes  2 '
expect text '127.0.0.5  0 bytes  3 '

INSERT INTO demo.t (k, v) VALUES (1, 1) &
INSERT INTO demo.t (k, v) VALUES (2, 2) &;
wait
expect 2 of ok
fill 1..2 BEGIN BATCH INSERT INTO demo.t (k) VALUES (1$i); INSERT INTO demo.t (k) VALUES (2$i); APPLY BATCH;
expect text '2 statements'
CREATE TABLE demo.c (k int PRIMARY KEY, n counter);
traffic demo.c conditional
expect error Usage counter
traffic off nobody
expect error Usage nobody
client app Retry=Downgrading via=AUTO

partition n1,n4/n2,n3,n5
until n1 down on n2
expect n1 up on n4
heal
cut n1->n2
cut n1 n2
expect error Usage 'two sides'
heal

me@host:~$ sudo bin/nodetool -Dcom.sun.jndi.rmiURLParsing=legacy status -r
expect text 'Datacenter: datacenter1'
nodetool status | grep UN
expect error NotSimulated 'no shell'
nodetool repair -st 0 -et 100 demo
expect error NotSimulated -st
nodetool flush system
expect error NotSimulated
nodetool status system_auth
expect error NotSimulated
nodetool snapshot -t keep -kt demo.t
expect text '[demo.t]'
cqlsh --version
expect text 'cqlsh 6'
CREATE ROLE r WITH ACCESS TO ALL DATACENTERS;
expect error NotSimulated
ADD IDENTITY 'spiffe://r' TO ROLE r;
expect error NotSimulated
LIST ROLES OF r;
expect error NotSimulated

-- A name that no node ever had is a mistake, and with no node running, each is down.
expect not n9 down
stop all
until n1 down
