-- cassandra.yaml's names: new, old, and without effect here.
config partitioner org.apache.cassandra.dht.RandomPartitioner
config endpoint_snitch GossipingPropertyFileSnitch
config seeds "127.0.0.1:7000"
config write_request_timeout_in_ms 500
config max_hint_window 0ms
config endpoint_snitch Ec2Snitch
expect error NotSimulated GossipingPropertyFileSnitch
config concurrent_reads 32
expect error NotSimulated
config write_timeout 1s
expect error Usage write_request_timeout
nodetool describecluster
expect text RandomPartitioner

CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
CREATE TABLE demo.t (k int PRIMARY KEY);
client default via=n1 consistency=ALL
lose MUTATION_REQ to n3
INSERT INTO demo.t (k) VALUES (1);
expect error WriteTimeout
expect took < 600ms
