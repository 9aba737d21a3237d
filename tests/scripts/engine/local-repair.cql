-- A repair can keep to one datacenter, and so go on while another is down.
cluster nodes=2 dc=east
cluster nodes=2 dc=west
CREATE KEYSPACE demo WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 2, 'west': 2};
CREATE TABLE demo.t (k int PRIMARY KEY, v int);
stop n2 west
fill demo.t rows=20
expect hints = 60
nodetool truncatehints n2
expect hints = 40
start n2
nodetool repair -full demo
expect error Refused 'Endpoint not alive'
nodetool repair -full -dc west demo
expect error Refused 'local data center'
nodetool -h n1 repair -full -local -pr demo
nodetool -h n2 repair -full -local -pr demo
peek n2 SELECT count(*) FROM demo.t;
expect row 20
