"""libcurl's result codes as FetchErrors. Its own messages may quote logins, so none is passed on whole."""

import errno
import os
import re

import pycurl

from aro import urls
from aro.http.errors import FetchError, timed_out
from aro.http.prepared import PreparedRequest

_E_WEIRD_SERVER_REPLY, _E_PROXY, _E_TOO_LARGE = 8, 97, 100  # pycurl has no names for these
_BAD_RESPONSE = (
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_BAD_CONTENT_ENCODING,
    _E_WEIRD_SERVER_REPLY,
    _E_TOO_LARGE,
)
_NO_ISSUER = "unable to get local issuer certificate"


def explain(curl: pycurl.Curl, code: int, request: PreparedRequest, proxy: str) -> FetchError:
    if code == pycurl.E_OPERATION_TIMEDOUT:
        return timed_out(request.settings.timeout)
    if (status := curl.getinfo(pycurl.HTTP_CONNECTCODE)) >= 300:
        return FetchError("proxy refused", f"it answered {status}", transient=status >= 500)
    if code in _BAD_RESPONSE:
        return FetchError("bad response", "the server does not speak valid HTTP")
    match code:
        case pycurl.E_PEER_FAILED_VERIFICATION:
            return _untrusted(curl.errstr())
        case pycurl.E_SSL_CACERT_BADFILE:
            hint = "SSL_CERT_FILE must name a file of PEM certificates."
            return FetchError("cannot read the certificate authorities", hint=hint)
        case pycurl.E_SSL_CONNECT_ERROR:
            return _no_handshake(curl.errstr())
        case pycurl.E_COULDNT_CONNECT | pycurl.E_COULDNT_RESOLVE_PROXY if proxy:
            return FetchError("proxy unreachable", urls.host(proxy), transient=True)
        case pycurl.E_COULDNT_CONNECT:
            return _no_connection(curl.getinfo(pycurl.OS_ERRNO))
        case pycurl.E_COULDNT_RESOLVE_HOST:
            return FetchError("host not found", urls.hostname(request.address))
        case pycurl.E_URL_MALFORMAT:
            return FetchError("bad URL", "no request can be made for it")
    if code == _E_PROXY:
        return FetchError("proxy refused", "the SOCKS handshake failed", transient=True)
    if curl.getinfo(pycurl.RESPONSE_CODE) >= 200:
        return FetchError("truncated body", "the server stopped before the end", transient=True)
    return FetchError("connection lost", transient=True)


def _untrusted(message: str) -> FetchError:
    if _NO_ISSUER in message:
        detail = "the server did not send its intermediate certificate, or its authority is unknown"
        hint = (
            "If a browser opens the site, the chain is incomplete: ask the owner to serve all of it. "
            "Or put the missing certificate in a file, and name that in SSL_CERT_FILE."
        )
        return FetchError("TLS certificate not trusted", detail, hint)
    detail = message.rpartition(": ")[2]
    own = "To trust a certificate authority of your own, name its file in SSL_CERT_FILE."
    return FetchError("TLS certificate not trusted", detail, own if "self" in detail else None)


def _no_handshake(message: str) -> FetchError:
    if re.search("SYSCALL|unexpected eof|reset|Recv failure|failed to receive", message):
        return FetchError("connection lost", "during the TLS handshake", transient=True)
    if re.search("wrong version number|packet length too long|SEC_E_INVALID_TOKEN", message):
        return FetchError("TLS handshake failed", hint="If the server speaks plain HTTP, use http://.")
    return FetchError("TLS handshake failed", message.rpartition(":")[2].strip())


def _no_connection(number: int) -> FetchError:
    hint = "Check the host and port, and that the server is up."
    if number == errno.ECONNREFUSED:
        return FetchError("connection refused", "", hint, transient=True)
    return FetchError("cannot connect", os.strerror(number).lower() if number else "", hint, transient=True)
