-- The only node of a rack holds a copy of everything.
node n1 dc=dc1 rack=A tokens=-9223372036854775807
node n2 dc=dc1 rack=A tokens=-4611686018427387904
node n3 dc=dc1 rack=A tokens=0
node n4 dc=dc1 rack=B tokens=4611686018427387904
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'dc1': 2};
nodetool status depot
expect owns depot on n1 = 50%
expect owns depot on n2 = 25%
expect owns depot on n3 = 25%
expect owns depot on n4 = 100%
