CREATE KEYSPACE depot WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 3};
CREATE TABLE depot.crate (id int PRIMARY KEY, label text);
CREATE TABLE depot.leveled (id int PRIMARY KEY, label text) WITH compaction = {'class': 'LeveledCompactionStrategy'};
CONSISTENCY ALL
INSERT INTO depot.crate (id, label) VALUES (1, 'a');
INSERT INTO depot.crate (id, label) VALUES (2, 'b');
INSERT INTO depot.leveled (id, label) VALUES (2, 'b');
nodetool status
nodetool status depot
nodetool status nowhere
nodetool ring depot
nodetool info
nodetool info -T
nodetool version
nodetool describecluster
nodetool describering depot
nodetool describering nowhere
nodetool failuredetector
nodetool gossipinfo
nodetool getendpoints depot crate 1
nodetool getendpoints depot crate one
nodetool getendpoints depot nothing 1
nodetool getendpoints depot
nodetool tablestats depot.crate
nodetool flush depot
SELECT * FROM depot.crate WHERE id = 1;
nodetool tablestats depot
nodetool tablestats -H depot.crate
nodetool tablestats nowhere
nodetool tablestats depot.nothing
nodetool getsstables depot crate 1
nodetool flush nowhere
nodetool flush depot nothing
nodetool compact depot crate
nodetool compactionstats
nodetool netstats
nodetool statusautocompaction depot crate
nodetool disableautocompaction depot crate
nodetool statusautocompaction depot crate
nodetool statusautocompaction depot
nodetool enableautocompaction depot
nodetool statushandoff
nodetool disablehandoff
nodetool statushandoff
nodetool enablehandoff
nodetool getmaxhintwindow
nodetool listpendinghints
nodetool truncatehints
nodetool statusgossip
nodetool statusbinary
nodetool getseeds
nodetool listsnapshots
nodetool snapshot -t keep depot
nodetool snapshot -t keep depot
nodetool snapshot -t one -cf crate depot
nodetool listsnapshots
nodetool clearsnapshot
nodetool clearsnapshot -t keep
nodetool clearsnapshot --all
nodetool refresh depot crate
nodetool cleanup depot
nodetool scrub --no-snapshot depot crate
nodetool verify -f depot crate
nodetool garbagecollect depot crate
nodetool getcompactionthreshold depot crate
nodetool repair -full depot crate
nodetool removenode status
nodetool removenode 11111111-1111-1111-1111-111111111111
nodetool decommission
nodetool move 5
nodetool frobnicate
nodetool flush --frobnicate
nodetool info extra
