-- Of two nodes that claim a token, the one started later has it. A node that keeps another token stays in the ring.
node n1 tokens=-6000000000000000000
node n2 tokens=0
CREATE KEYSPACE demo WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1};

-- n3 joins, and dies before anyone hears of it.
add n3 tokens=3000000000000000000,6000000000000000000 auto_bootstrap=false &
run 2s
partition n3
wait
crash n3
heal
until n3 gone
add n4 tokens=3000000000000000000,4611686018427387904
expect owns demo on n4 = 25%
start n3
settle
expect n4 normal
expect owns demo on n4 = 8.7%
CREATE TABLE demo.t (k int PRIMARY KEY);
-- The token of 6 is 2705480034054113608.
nodetool -h all getendpoints demo t 6
expect not text 127.0.0.4
expect text 127.0.0.3

-- The other way round, n4 has the token again.
stop n4
start n4
settle
nodetool -h all getendpoints demo t 6
expect not text 127.0.0.3

-- A node that loses its only token runs on outside the ring.
add n5 tokens=77 auto_bootstrap=false &
run 2s
partition n5
wait
crash n5
heal
until n5 gone
add n6 tokens=77
start n5
settle
expect n6 gone
expect nodes = 5
skip 1h
