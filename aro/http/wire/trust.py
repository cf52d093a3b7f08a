"""Which certificate authorities libcurl trusts: those that Python's `ssl` module would."""

import os
import ssl
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import pycurl

_WHOLE_STORE = 2**16  # bytes. A file of this size holds the public authorities too


def trust_authorities(curl: pycurl.Curl) -> None:
    file, folder = _locations(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    if sys.platform == "win32":
        for option in (pycurl.SSL_OPTIONS, pycurl.PROXY_SSL_OPTIONS):
            curl.setopt(option, pycurl.SSLOPT_NATIVE_CA | pycurl.SSLOPT_REVOKE_BEST_EFFORT)
    if not file and not folder:
        return  # libcurl's own default
    for option, path in {
        pycurl.CAINFO: file,
        pycurl.PROXY_CAINFO: file,
        pycurl.CAPATH: folder,
        pycurl.PROXY_CAPATH: folder,
    }.items():
        with suppress(pycurl.error):  # Windows' own TLS library knows no folders
            curl.setopt(option, os.fsencode(path) if path else None)


@cache
def _locations(named_file: str | None, named_folder: str | None) -> tuple[str | None, str | None]:
    """A file and a folder. Given both, libcurl parses the file again for each connection, so avoid that."""
    paths = ssl.get_default_verify_paths()
    file, folder = paths.cafile, paths.capath
    if not folder or not any(Path(folder).glob("*.0")):  # OpenSSL finds certificates by such names
        return file, None
    if not file:
        return None, folder
    if named_file and Path(file).stat().st_size < _WHOLE_STORE:
        return file, folder
    is_system_folder = os.path.realpath(folder) == os.path.realpath(paths.openssl_capath)
    if not is_system_folder:
        return file, folder
    is_system_file = os.path.realpath(file) == os.path.realpath(paths.openssl_cafile)
    return (None, folder) if is_system_file else (file, None)
