-- A command that is given twice, or to a node in the wrong state, ends with an answer.
cluster nodes=3 num_tokens=2
stop n3 &
stop n3 &
wait
expect 2 of ok
stop n3
expect error Usage n3 is not running
crash n3
expect error Usage n3 is not running
freeze n3 1s
expect error Usage n3 is not running
start n3
start n3
expect error Usage n3 is already running
freeze n3 2d
expect error LimitExceeded at most a day
client patient timeout=2d
expect error LimitExceeded at most a day
config write_request_timeout 2d
expect error Usage from 1ms to 1d

add n4 &
until n4 joining
crash n4
wait
expect error Refused went down
start n4 &
start n4 &
wait
expect 1 of error Usage n4 is already running
expect n4 normal

nodetool -h n4 decommission &
nodetool -h n4 decommission &
wait
expect 1 of error Refused Connection refused
expect n4 gone

-- Both joins are tried again, one after the other.
add n5 &
add n6 &
until n5 joining
crash n5
until n6 joining
crash n6
wait
expect 2 of error Refused went down
start all
expect nodes = 5

stop all
add n2 replace=n2
expect error Refused its disk was not emptied
start all
expect n2 up
