-- Heartbeats count second-hand, so one cut link convicts nobody. Isolation does, and healing undoes it.
cluster nodes=4
partition n1 / n2
run 2m
expect n2 up on n1
heal
partition n4
run 12s
expect n4 up
until n4 down
until n1 down on n4
expect n1 up on n2
heal
until n4 up
expect took < 10s

-- Gossip needs both directions.
cut n1 -> n2 n3 n4
until n1 down
until n2 down on n1
heal
settle

-- A paused node is convicted, but knows better than to convict the others when it wakes.
freeze n3 60s
until n3 down
run 46s
expect n1 up on n3
until n3 up

nodetool -h n2 disablegossip
run 1s
expect n2 down
nodetool -h n2 enablegossip
until n2 up

-- Word of a shutdown that waited at a frozen node says nothing about the process that came after.
freeze n3 20s
stop n2
crash n3
start n2 n3
run 30s
expect n2 up
