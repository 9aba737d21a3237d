-- A node that has stopped gossiping finishes no change to the ring, and takes no clients.
cluster nodes=4 num_tokens=1
nodetool -h n2 move 5 &
until n2 moving
nodetool -h n2 drain
wait
expect error Refused drained
expect n2 normal
via n2
SELECT * FROM system.local;
expect error NoHostAvailable
via auto

add n5 consistent=false &
run 10s
nodetool -h n5 drain
wait
expect error Refused drained
expect nodes = 4

stop n4
nodetool -h n2 assassinate n4
expect error Refused drained
nodetool -h n1 removenode n4
expect nodes = 3
