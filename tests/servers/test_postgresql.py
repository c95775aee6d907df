"""PostgreSQL under pgbench, with the books checked afterwards."""

import re
import secrets
import signal
import subprocess
from pathlib import Path

from daemons import AS_ACCOUNT, HOST, descendants, free_port, owned_folder, serve, stop
from harness.launcher import finish

BIN = Path("/usr/lib/postgresql/15/bin")
CLIENTS = 4
TRANSACTIONS = 300
RECONNECTIONS = 10
# A report among the transfers makes each backend allocate and free enough for sweeps.
REPORT = """
SELECT count(DISTINCT md5(aid::text)) FROM pgbench_accounts WHERE aid <= 3000;
"""
BOOKS = """
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT (SELECT count(*) FROM pgbench_history), (SELECT sum(delta) FROM pgbench_history),
       (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
       (SELECT sum(bbalance) FROM pgbench_branches);
"""


def test_pgbench(oscar, glibc, work):
    port = free_port()
    log = work / "postgresql.log"
    data = owned_folder(work / "data")
    password = owned_folder(work / "private") / "password"
    password.write_text(secrets.token_hex())
    oscar.run(
        *(BIN / "initdb", "--no-sync", "--username=test", "--auth=scram-sha-256"),
        *("--pwfile", password, data),
        **AS_ACCOUNT,
    )
    server = serve(
        *(oscar, log, "ready to accept connections"),
        *(BIN / "postgres", "-D", data, "-h", HOST, "-p", str(port), "-k", "", "-F"),
        *("--log_connections=on", "--log_line_prefix=%p "),
        **AS_ACCOUNT,
    )
    client = {"PGHOST": HOST, "PGPORT": str(port), "PGUSER": "test", "PGDATABASE": "postgres"}
    client["PGPASSWORD"] = password.read_text()

    def pgbench(transactions, *options):
        counts = (f"--client={CLIENTS}", f"--transactions={transactions}", "--random-seed=1")
        output = glibc.run(BIN / "pgbench", "--no-vacuum", *counts, *options, env=client)
        assert f"processed: {CLIENTS * transactions}/{CLIENTS * transactions}\n" in output
        assert "number of failed transactions: 0 " in output

    glibc.run(BIN / "pgbench", "--initialize", env=client)
    (work / "report.sql").write_text(REPORT)
    pgbench(TRANSACTIONS)
    pgbench(RECONNECTIONS, "--connect")
    pgbench(30, "--file=report.sql")

    psql = glibc.capture(BIN / "psql", "-XAtq", env=client, stdin=subprocess.PIPE)
    print("SELECT pg_backend_pid();", file=psql.stdin, flush=True)
    backend = int(psql.stdout.readline())
    (checkpointer,) = descendants(server.pid, "checkpointer")
    (wal_writer,) = descendants(server.pid, "walwriter")
    for pid in (server.pid, backend, checkpointer, wal_writer):
        oscar.assert_serving(pid)
    psql.stdin.write(BOOKS)
    transfers, *totals = map(int, finish(psql).split("|"))
    assert transfers == CLIENTS * (TRANSACTIONS + RECONNECTIONS)
    assert len(set(totals)) == 1
    glibc.run(BIN / "pg_amcheck", "--install-missing", "--heapallindexed", "-tpgbench*", env=client)
    stop(server, signal.SIGTERM)

    text = log.read_text()
    assert re.findall(r".*(?:ERROR|FATAL|PANIC|terminated by).*", text) == []
    backends = [int(pid) for pid in re.findall(r"(\d+) LOG: .*application_name=pgbench", text)]
    assert len(backends) > CLIENTS * RECONNECTIONS
    oscar.assert_served(programs=["initdb"], pids=[server.pid, checkpointer, *backends])
    oscar.assert_swept(backends[-CLIENTS:], parent=server.pid)
