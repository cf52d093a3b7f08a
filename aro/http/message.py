"""A response as HTTP sees it: status, headers and bytes."""

import re

from aro.effects import HTML

_CHARSET = re.compile(r';\s*charset\s*=\s*["\']?([^\s;,"\']+)', re.I)


class Message:
    def __init__(self, url: str, status: int, raw_headers: list[tuple[bytes, bytes]]) -> None:
        self.url = url
        self.status = status
        self.fields: dict[str, str] = {}  # by lower-case name, a character for each byte
        self.cookies: list[str] = []
        for raw_name, raw_value in raw_headers:
            name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
            if name == "set-cookie":
                self.cookies.append(raw_value.decode(errors="replace"))
            repeated = name in self.fields and name != "location"
            self.fields[name] = f"{self.fields[name]}, {value}" if repeated else value
        self.content = b""
        self.redirects: list[str] = []
        self.remarks: list[str] = []  # a reason, with no URL, for each part of the page that was left out
        self.content_type = self.fields.get("content-type", "")
        self.media_type = self.content_type.partition(";")[0].partition(",")[0].strip().lower()

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def is_html(self) -> bool:
        return self.media_type in HTML or not self.media_type

    @property
    def charset(self) -> str | None:
        found = _CHARSET.search(self.content_type)
        return found[1] if found else None
