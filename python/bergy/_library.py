"""Loads the extension module, and explains a failure that a system package would cure."""

import re

# The Debian 12 package of each library that the build links.
_PACKAGES = {
    "libcrypto": "libssl3",
    "libdeflate": "libdeflate0",
    "libedit": "libedit2",
    "libexpat": "libexpat1",
    "libjansson": "libjansson4",
    "libroaring": "libroaring0",
    "libsnappy": "libsnappy1v5",
    "libsqlite3": "libsqlite3-0",
    "libz": "zlib1g",
    "libzstd": "libzstd1",
}

try:
    import bergy._native as native
except ImportError as error:
    missing = re.match(r"((lib\w+)\.so[.\d]*): cannot open shared object file", str(error))
    if not missing or missing[2] not in _PACKAGES:
        raise
    raise ImportError(
        f"Bergy needs the system library {missing[1]}. On Debian 12, this installs it and the "
        f"others: sudo apt-get install {' '.join(_PACKAGES.values())}"
    ) from error

__all__ = ["native"]
