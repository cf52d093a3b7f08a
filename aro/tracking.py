"""The parts of a URL that say who is visiting, or by which way, and not which page is meant."""

import re

# Only names that mean nothing else. `ref`, `source` and `cid` often choose the content, so they stay.
_NAMES = """
    gclid gclsrc gbraid wbraid dclid gad_source gad_campaignid srsltid _ga _gl fbclid igshid igsh mibextid
    msclkid yclid ysclid _openstat twclid ttclid li_fat_id mc_cid mc_eid mkt_tok _hsenc _hsmi __hstc __hssc
    __hsfp hsctatracking vero_id vero_conv oly_anon_id oly_enc_id s_kwcid ef_id pk_campaign pk_kwd pk_keyword
    pk_source pk_medium pk_content pk_cid phpsessid jsessionid cftoken oscsid zenid
"""
_KNOWN = frozenset(_NAMES.split())
_PREFIXES = ("utm_", "mtm_", "hsa_", "aspsessionid")
# These also name stories, shops and conference talks, so the value must look like a session's too.
_SESSION_NAMES = frozenset(("sid", "sessid", "session", "sessionid", "session_id"))
_SESSION_ID = r"[0-9a-fA-F]{32}|(?=.*[a-v])(?=.*[0-9])[0-9a-v]{26}"
_IN_PATH = r"(?i);(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z0-5]{24}\)\)(?=/)"  # Java, and ASP.NET


def without_tracking(url: str) -> str:
    """The other parameters keep their order and spelling."""
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    rest = address[len(path) :]
    if ";" in path or "(" in path:
        path = re.sub(_IN_PATH, "", path)
    pairs = query.split("&")
    kept = [pair for pair in pairs if not _is_tracking(pair)]
    if len(kept) < len(pairs):
        if "cftoken=" in query.lower():  # ColdFusion's session id has two halves
            kept = [pair for pair in kept if not pair.lower().startswith("cfid=")]
        rest = "?" + "&".join(kept) if any(kept) else ""
    return path + rest + mark + fragment


def _is_tracking(pair: str) -> bool:
    name, equals, value = pair.partition("=")
    name = name.lower()
    if name in _SESSION_NAMES:
        return bool(re.fullmatch(_SESSION_ID, value))
    return (name in _KNOWN or name.startswith(_PREFIXES)) and bool(equals)
