-- Every way of removing nodes stops at the last, unless that one believes in another. An empty cluster can begin again.
cluster nodes=5 num_tokens=1
stop n5
nodetool removenode n5
crash n4
until n4 down
nodetool assassinate n4
nodetool -h n3 decommission --force
stop n2
nodetool -h n1 decommission --force
expect nodes = 1
nodetool status
expect error Refused Connection refused
start n2
nodetool removenode n2
expect error Refused Cannot remove self
nodetool assassinate n2
expect error Refused still alive
nodetool disablegossip
nodetool assassinate n2
expect error Refused gossip was stopped
nodetool enablegossip

-- n2 never heard that n1 had left.
nodetool decommission --force
expect nodes = 0
SELECT * FROM system.local;
expect error NoHostAvailable
nodetool status
expect error
start all
expect error Usage
settle
skip 1d
check
add
expect nodes = 1
SELECT cluster_name FROM system.local;
expect rows 1
