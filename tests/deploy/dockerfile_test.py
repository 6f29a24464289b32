import sys
from contextlib import closing
from pathlib import Path

from deploy.host import DEPLOY, Container, Image, free_port, run
from support.lake import ROOT


def test_hadolint_finds_nothing():
    assert run(Path(sys.executable).with_name("hadolint"), DEPLOY / "Dockerfile") == ""


def test_the_context_has_every_source_and_no_password(tmp_path):
    # Git's patterns read the same, once they are anchored as Docker's are.
    patterns = (ROOT / ".dockerignore").read_text().splitlines()
    (tmp_path / "ignore").write_text("".join(f"/{pattern}\n" for pattern in patterns))
    listing = ["ls-files", "--cached", "--ignored", "--exclude-from", tmp_path / "ignore"]
    assert run("git", *listing, cwd=ROOT) == ""

    private = ["build/bergy", "deploy/compose/.env", "lake/catalog.db"]
    run("git", "init", tmp_path)
    check = ["-c", f"core.excludesFile={tmp_path}/ignore", "check-ignore", *private]
    assert run("git", *check, cwd=tmp_path).split() == private


def test_the_images_command_serves_and_its_health_check_knows(tmp_path):
    image = Image()
    with closing(Container(tmp_path / "c", {"8181": str(free_port())}, image.environment)) as box:
        volume = box.mount("/var/lib/bergy")
        box.mount("/var/cache/bergy")
        box.run(*image.entrypoint, "user", "create", "root", "--admin")
        assert (volume / "lake").is_dir()
        assert box.exec(*image.health).returncode != 0
        box.start(*image.entrypoint, *image.command)
        box.wait_until(lambda: box.exec(*image.health).returncode == 0)
        box.process.terminate()
        assert box.process.wait(10) == 0
