-- A node that can no longer gossip has not left, so it must not be taken away.
cluster nodes=4
nodetool -h n4 decommission &
run 1s
nodetool -h n4 drain
wait
expect error Refused drained
stop n4
start n4
nodetool -h n4 decommission
expect nodes = 3
expect n4 gone
