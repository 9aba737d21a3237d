-- A keyspace that names a datacenter with no node is refused. Names are case-sensitive.
cluster nodes=1
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 3};
expect error ConfigurationException Unrecognized strategy option {east}
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'Datacenter1': 1};
expect error ConfigurationException
CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 1};
expect ok
