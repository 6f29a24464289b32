"""Each package, in a minimal Debian 12 of its own, where a missing dependency shows."""

import os
import re
import shutil
import subprocess

import pytest
from support.lake import ROOT, TIMEOUT_S, Lake
from support.server import Server

MANUAL = (ROOT / "docs/install.md").read_text()
# The loader reads $ORIGIN from /proc. The mount ends with the command's namespace.
ENTER = 'mount -t proc proc "$0/proc" && exec chroot "$0" "$@"'
ENVIRONMENT = [
    "PATH=/usr/local/bin:/usr/sbin:/usr/bin",
    "DEBIAN_FRONTEND=noninteractive",
    "AWS_EC2_METADATA_DISABLED=true",
]


class Debian:
    def __init__(self, path):
        self.path = path

    @classmethod
    def unpack(cls, image, path):
        subprocess.run(["tar", "-xf", image, "-C", path], check=True)
        # Its apt reaches the mirror as the host's does.
        for name in ["resolv.conf", "hosts"]:
            shutil.copy(f"/etc/{name}", path / "etc")
        system = cls(path)
        system.run("apt-get", "update", "--error-on=any")
        return system

    def command(self, *words, user="root"):
        return [
            *["unshare", "--mount", "sh", "-c", ENTER, self.path],
            *["setpriv", "--reuid", user, "--regid", "nogroup", "--clear-groups"],
            *["env", "--ignore-environment", *ENVIRONMENT, *words],
        ]

    def run(self, *words, user="root"):
        done = subprocess.run(
            self.command(*words, user=user), capture_output=True, text=True, timeout=TIMEOUT_S
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *packages):
        self.run("apt-get", "install", "--yes", "--no-install-recommends", *packages)


class InstalledLake(Lake):
    def __init__(self, path, debian, program, user):
        super().__init__(path)
        self.program = debian.command(program, user=user)

    def command(self, *words):
        return [*self.program, "--lake", str(self.path), *map(str, words)]


@pytest.fixture
def debian(tmp_path):
    assert os.geteuid() == 0, "these tests need root, for chroot"
    image = subprocess.check_output([ROOT / "scripts/debian-root"], text=True).strip()
    root = tmp_path / "debian"
    root.mkdir()
    # On a disk, dpkg spends most of its time waiting for fsync().
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", root], check=True)
    try:
        yield Debian.unpack(image, root)
    finally:
        subprocess.run(["umount", root], check=True)


class Service:
    """Gives `Server` the unit's command, user and environment. systemd's sandbox is absent."""

    def __init__(self, debian, unit):
        self.debian = debian
        text = (debian.path / unit).read_text()
        self.settings = dict(re.findall(r"^(\w+)=(.*)", text, re.MULTILINE))

    def command(self, _serve, *options):
        start = self.settings["ExecStart"].replace("$BERGY_OPTIONS", " ".join(options))
        words = [*self.settings["Environment"].split(), *start.split()]
        return self.debian.command(*words, user=self.settings["User"])


def check_service(debian, unit):
    """Follows the manual, which makes a login before the first start."""
    create = re.search(r"^sudo -u bergy (.*)", MANUAL, re.MULTILINE)[1]
    assert debian.run(*create.split(), user="bergy").strip()
    with Server(Service(debian, unit)) as server:
        assert server.request("GET", "/health").json == {"status": "ready"}
        assert server.request("GET", "/iceberg/v1/namespaces").status == 401


def check_demo_and_server(lake):
    assert "Biscoe" in lake.run("demo").stdout
    lake.sql("CREATE TABLE kept AS SELECT 42 AS n")
    with Server(lake) as server:
        assert server.request("GET", "/health").json == {"status": "ready"}
        assert server.request("GET", "/ui/").headers.get_content_type() == "text/html"


def check_libraries_load(debian, prefix):
    files = sorted((debian.path / prefix.lstrip("/")).glob("lib/libbergy*.so"))
    assert len(files) == 2
    for file in files:
        assert "not found" not in debian.run("ldd", f"{prefix}/lib/{file.name}")


def install_over_usr_local(debian, archive):
    shutil.copy(archive, debian.path)
    debian.run("sh", "-c", re.search(r"^sudo (tar .*)", MANUAL, re.MULTILINE)[1])
    subprocess.run(["systemd-sysusers", "--root", debian.path], check=True)
    debian.run("sh", "-c", re.search(r"^sudo (install .*)", MANUAL, re.MULTILINE)[1])


def test_the_deb_runs_and_its_purge_keeps_the_lake(debian, deb):
    shutil.copy(deb, debian.path / "tmp/bergy.deb")
    debian.install("/tmp/bergy.deb")
    assert debian.run("stat", "--format=%U:%G %a", "/var/lib/bergy") == "bergy:bergy 750\n"
    assert not list(debian.path.glob("etc/systemd/system/*/bergy.service"))
    check_libraries_load(debian, "/usr")
    loaded = re.findall(r"FILE (lib\w+\.so\.\d+)", (ROOT / "cmake/Dependencies.cmake").read_text())
    assert "libpq.so.5" in loaded
    assert set(loaded) <= set(debian.run("ldconfig", "--print-cache").split())

    lake = InstalledLake("/var/lib/bergy/lake", debian, "bergy", user="bergy")
    check_demo_and_server(lake)

    def list_state():
        return debian.run("find", "/var/lib/bergy", "-printf", "%p %u %m %s\n")

    before = list_state()
    debian.run("apt-get", "purge", "--yes", "bergy")
    assert not (debian.path / "usr/bin/bergy").exists()
    assert list_state() == before
    debian.install("/tmp/bergy.deb")
    assert lake.value("SELECT n FROM kept") == 42
    check_service(debian, "lib/systemd/system/bergy.service")


def test_the_archive_runs_from_any_folder_with_what_the_manual_lists(debian, archive):
    debian.install(*re.search(r"apt install (libexpat1.*)", MANUAL)[1].split())
    subprocess.run(["tar", "-xf", archive, "-C", debian.path / "tmp"], check=True)
    debian.run("mv", f"/tmp/{archive.name.removesuffix('.tar.gz')}", "/opt/my tools")
    debian.run("ln", "--symbolic", "/opt/my tools/bin/bergy", "/usr/bin/bergy")
    check_libraries_load(debian, "/opt/my tools")
    lake = InstalledLake("/tmp/lake", debian, "bergy", user="nobody")
    check_demo_and_server(lake)

    # Without libcurl and libpq, only what needs them fails.
    local = "127.0.0.1:1"
    assert "libcurl.so.4" in lake.error("SHOW TABLES", "--catalog", f"http://{local}")
    assert "libpq.so.5" in lake.error("SHOW TABLES", "--catalog", f"postgresql://{local}/lake")

    debian.run("rm", "--recursive", "/usr/bin/bergy", "/opt/my tools")
    install_over_usr_local(debian, archive)
    check_service(debian, "usr/local/lib/systemd/system/bergy.service")
