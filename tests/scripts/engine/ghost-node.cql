-- A node that was down while another left, and missed the news until everyone had restarted, keeps it in its ring.
cluster nodes=5 num_tokens=1
stop n4 n5
nodetool removenode n5
crash n1 n2 n3
start all
settle
expect n5 gone on n1
expect n5 normal on n4
nodetool -h n4 assassinate n5
expect n5 gone

-- A node that missed a replacement at the same address still learns of the new rack.
stop n3 n4
add n3 replace=n3 rack=other
start n4
settle
nodetool -h n4 status
expect text other
