"""Telling a network file system from this machine's own disks."""

import os
from functools import cache
from pathlib import Path

# By the names that Linux and macOS give them. Linux puts "fuse." before some.
_NETWORK_KINDS = {
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "afpfs", "webdav",
    "beegfs", "ceph", "ceph-fuse", "glusterfs", "gpfs", "lustre", "panfs", "wekafs",
    "gcsfuse", "gvfsd-fuse", "rclone", "s3fs", "sshfs",
}  # fmt: skip


@cache
def network_file_system(path: Path) -> str | None:
    """Name the network file system, such as "nfs4", that holds a path or would hold it.

    Returns None for a disk of this machine.
    """
    import psutil

    # This comes first, since following the path makes an automounter mount its folder.
    real = Path(os.path.realpath(path))
    # Of two mounts at one place, the later hides the earlier.
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[folder] for folder in (real, *real.parents) if folder in kinds), "")
    return kind if kind.removeprefix("fuse.") in _NETWORK_KINDS else None
