# mypy: ignore-errors
"""A Dask cluster and an S3 server, which listen only on loopback and contact nothing else."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client
from sprof.fleet._merge import LOOPBACK, local_cluster

WEED = Path(sys.executable).with_name("weed")
BUCKET = "fleet"
KEY, SECRET = "test-key", "test-secret"
START_SECONDS = 120

# Workers inherit this. Without it, an S3 client may ask the cloud's metadata service who it is.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@contextmanager
def dask_cluster(folder):
    """A client of a scheduler with two worker processes."""
    with local_cluster(n_workers=2, threads_per_worker=1, local_directory=str(folder)) as cluster:
        with Client(cluster, set_as_default=False) as client:
            yield client


def free_ports(count):
    with ExitStack() as sockets:
        return [sockets.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1]
                for _ in range(count)]


def wait_until_writable(server, port, options):
    import s3fs

    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            socket.create_connection((LOOPBACK, port)).close()
            store = s3fs.S3FileSystem(**options)
            store.makedirs(BUCKET, exist_ok=True)
            store.pipe_file(f"{BUCKET}/.ready", b"ready")
            return
        except OSError:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.2)


@contextmanager
def s3_server(folder):
    """The storage options of a SeaweedFS server that has BUCKET."""
    names = [f"{part}.{port}" for part in ["master", "volume", "filer", "s3"]
             for port in ["port", "port.grpc"]]
    ports = dict(zip(names, free_ports(len(names))))
    (folder / "s3.json").write_text(json.dumps({"identities": [{
        "name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"]}]}))
    command = [WEED, "server", "-s3", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", f"-dir={folder}",
               "-master.telemetry=false", "-s3.config=s3.json", "-s3.port.iceberg=0",
               "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock", "-volume.max=64",
               "-master.volumeSizeLimitMB=1024", "-volume.minFreeSpace=100MiB",
               *(f"-{name}={port}" for name, port in ports.items())]
    options = {"key": KEY, "secret": SECRET, "config_kwargs": {"proxies": {}},
               "client_kwargs": {"endpoint_url": f"http://{LOOPBACK}:{ports['s3.port']}",
                                 "region_name": "us-east-1"}}
    with open(folder / "log", "wb") as log:
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
            try:
                wait_until_writable(server, ports["s3.port"], options)
                yield options
            finally:
                server.kill()
