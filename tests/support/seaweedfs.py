"""SeaweedFS on free loopback ports: an S3 store with one bucket, and an Iceberg REST catalog."""

import json
import os
import socket
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path

from interop.harness.server import Server
from support.lake import ROOT, TIMEOUT_S

VERSION = "4.18"
KEY, SECRET, REGION = "test", "test-secret", "us-east-1"
PARTS = ["master", "volume", "filer", "s3"]
OPTIONS = """-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -s3 -s3.config=s3.json
    -master.volumeSizeLimitMB=256 -volume.max=100 -volume.preStopSeconds=0
    -filer.localSocket=filer.sock -s3.localSocket=s3.sock"""


def free_ports(names):
    with ExitStack() as stack:
        probes = {n: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for n in names}
        return {name: probe.getsockname()[1] for name, probe in probes.items()}


class SeaweedFS:
    bucket = "lake"

    def __init__(self, folder):
        self.folder = Path(folder)
        names = [f"{part}.port{kind}" for part in PARTS for kind in ("", ".grpc")]
        self.ports = free_ports([*names, "s3.port.iceberg"])
        self.endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.iceberg_url = f"http://127.0.0.1:{self.ports['s3.port.iceberg']}"
        self.env = {
            "AWS_ENDPOINT_URL_S3": self.endpoint,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.settings = {
            "s3.endpoint": self.endpoint,
            "s3.access-key-id": KEY,
            "s3.secret-access-key": SECRET,
            "s3.path-style-access": "true",
            "client.region": REGION,
        }

    def __enter__(self):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        command = [ROOT / "scripts/conda-env", f"seaweedfs={VERSION}"]
        self.weed = Path(subprocess.check_output(command, text=True).strip()) / "bin/weed"
        self.folder.mkdir(parents=True, exist_ok=True)
        identity = {
            "name": "dev",
            "actions": ["Admin", "Read", "Write", "List"],
            "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = [f"-{name}={port}" for name, port in self.ports.items()]
        command = [self.weed, "server", *OPTIONS.split(), "-s3.domainName=localhost", *ports]
        self.server = Server(command, self.folder, "Start Seaweed S3 API Server")
        self.shell(f"s3.bucket.create -name {self.bucket}")
        return self

    def __exit__(self, *_):
        self.server.close()

    def shell(self, command):
        """The output of a command of `weed shell`."""
        peers = [
            f"-{part}=127.0.0.1:{self.ports[f'{part}.port']}.{self.ports[f'{part}.port.grpc']}"
            for part in ("master", "filer")
        ]
        return subprocess.check_output(
            [self.weed, "shell", *peers], input=f"{command}\n", text=True, timeout=TIMEOUT_S
        )

    def location(self):
        """A folder that nothing has used."""
        return f"s3://{self.bucket}/{uuid.uuid4()}"
