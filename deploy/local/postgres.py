"""What PostgreSQL's image does before it starts the server."""

import os
import pwd
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deploy.local.processes import Process, located


@contextmanager
def prepared(process: Process) -> Iterator[None]:
    volume = Path(process.environment["PGDATA"])
    process.command += ["-c", "unix_socket_directories="]  # The default folder is the system's.
    if os.geteuid():
        _initialise(process)
        yield
        return
    # PostgreSQL refuses to run as root, and no other user can enter the cluster's folder.
    nobody = pwd.getpwnam("nobody")
    with _lent(volume, nobody) as lent:
        process.environment["PGDATA"] = str(lent)
        process.user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        process.folder = lent
        _initialise(process)
        yield


@contextmanager
def _lent(volume: Path, user: pwd.struct_passwd) -> Iterator[Path]:
    """Move the data to where the user can reach it. A link marks the place, in case this process dies."""
    if not volume.is_symlink():
        outside = Path(tempfile.mkdtemp(prefix="crosslens-postgres-", dir="/var/tmp"))
        outside.chmod(0o711)
        shutil.move(volume, outside / "data")
        volume.symlink_to(outside / "data")
    lent = volume.readlink()
    for path in [lent, *lent.rglob("*")]:
        os.lchown(path, user.pw_uid, user.pw_gid)
    try:
        yield lent
    finally:
        volume.unlink()
        shutil.move(lent, volume)
        lent.parent.rmdir()


def _initialise(process: Process) -> None:
    settings = process.environment
    if Path(settings["PGDATA"], "PG_VERSION").exists():
        return
    with tempfile.NamedTemporaryFile("w") as password:
        password.write(settings["POSTGRES_PASSWORD"])
        password.flush()
        os.chown(password.name, process.user.get("user", -1), -1)
        options = [f"--username={settings['POSTGRES_USER']}", f"--pwfile={password.name}", "--no-sync"]
        _run(process, ["initdb", *options, *shlex.split(settings["POSTGRES_INITDB_ARGS"])])
    _run(process, ["postgres", "--single", "-F", "postgres"], f'CREATE DATABASE "{settings["POSTGRES_DB"]}"\n')


def _run(process: Process, command: list[str], script: str = "") -> None:
    with process.log.open("ab") as log:
        done = subprocess.run(
            located(command),
            input=script.encode(),
            env=process.environment,
            cwd=process.folder,
            stdout=log,
            stderr=log,
            **process.user,
        )
    if done.returncode:
        raise process.failure("could not create its database")
