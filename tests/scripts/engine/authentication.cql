-- Logins are read from system_auth through the cluster, so at its default RF of 1 one dead node locks people out.
node n1 tokens=-6000000000000000000
node n2 tokens=0
node n3 tokens=6000000000000000000
CREATE ROLE app WITH PASSWORD = 'orchid' AND LOGIN = true;
expect error Unauthorized
config authenticator PasswordAuthenticator
SELECT * FROM system.local;
expect error AuthenticationFailed Remote end requires authentication
LOGIN cassandra 'wrong'
expect error AuthenticationFailed and/or password are incorrect
cqlsh n1 -u cassandra -p cassandra
CREATE ROLE app WITH PASSWORD = 'orchid' AND LOGIN = true;
CREATE ROLE app;
expect error InvalidRequest app already exists
CREATE ROLE quiet WITH PASSWORD = 'x';
CREATE USER IF NOT EXISTS app WITH PASSWORD 'other' NOSUPERUSER;
LIST ROLES;
expect rows 3
expect row app | False | True
LOGIN quiet 'x'
expect error AuthenticationFailed quiet is not permitted to log in
DROP ROLE quiet;
client service user=app password=orchid
expect ok
ALTER ROLE app WITH PASSWORD = 'lily';
LOGIN app 'lily'

nodetool getendpoints system_auth roles cassandra
expect text 127.0.0.3
stop n3
client admin user=cassandra password=cassandra
expect error AuthenticationFailed Unable to perform authentication: Cannot achieve consistency level QUORUM
start n3
client admin user=cassandra password=cassandra
ALTER KEYSPACE system_auth WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3};
nodetool repair -full system_auth
stop n3
client again user=cassandra password=cassandra
expect ok
DROP KEYSPACE system_auth;
expect error Unauthorized
