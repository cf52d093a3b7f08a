import os
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aro.files.names import land, name_for, url_tag

URL = "https://shop.test/files/from-url.txt?v=1"


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ("", "from-url.txt"),
        ('attachment; filename="a;b c.txt"', "a;b c.txt"),
        ("attachment; FILENAME=a b.txt;", "a b.txt"),
        ("attachment; filename=plain.txt; filename*=UTF-8''%E2%82%AC.txt", "€.txt"),
        ("attachment; filename*=iso-8859-1'en'%A3.txt", "£.txt"),
        ('attachment; filename="caf\xc3\xa9.txt"', "café.txt"),
        ('attachment; filename="../../.bashrc"', "bashrc"),
        ("attachment; filename*=UTF-8''..%5C..%5C-rf%1B%E2%80%AE.txt", "rf.txt"),
        ('attachment; filename=".."', "from-url.txt"),
        ('attachment; filename="NUL.tar.gz"', "_NUL.tar.gz"),
        ('attachment; filename="a:b?.txt. "', "a_b_.txt"),
        ("attachment; filename*=a; filename*0=b", "from-url.txt"),
    ],
)
def test_the_header_names_the_file(disposition, name):
    assert name_for(URL, "", disposition) == name


@pytest.mark.parametrize(
    ("path", "media_type", "name"),
    [
        ("", "text/html", "index.html"),
        ("report", "application/pdf", "report.pdf"),
        ("report", "application/octet-stream", "report"),
        ("a.csv", "text/plain", "a.csv"),
        ("fetch.aspx?doc=9", "text/csv", "fetch.csv"),
        ("get.PHP", "application/pdf", "get.pdf"),
        ("view.jsp", "text/html", "view.html"),
        ("view.htm", "text/html", "view.htm"),
        ("export.html", "text/csv", "export.csv"),
        ("get.php", "application/octet-stream", "get.php"),
        ("2401.01234v2", "application/pdf", "2401.01234v2.pdf"),
        ("a.tar.gz", "application/gzip", "a.tar.gz"),
        ("..%2F..%2Fa%20b.csv", "", "a b.csv"),
        ("é" * 300 + ".csv", "", "é" * 90 + ".csv"),
    ],
)
def test_the_url_names_the_file(path, media_type, name):
    assert name_for(f"https://shop.test/{path}", media_type) == name


@given(st.text() | st.text("./\\- \0\ncon1é", max_size=300), st.binary())
def test_any_name_is_safe(wish, noise):
    for header in (f"a; filename*=utf-8''{quote(wish)}", f"a; filename={noise.decode('latin-1')}", ""):
        name = name_for(f"https://shop.test/{quote(wish, safe='')}", "text/csv", header)
        assert re.fullmatch(r'[^-. ][^/\\<>:"|?*]*(?<![. ])', name)
        assert name.isprintable()
        assert len(name.encode()) <= 240
        assert name.partition(".")[0].strip() != "con"


def landed(folder, content, url):
    (folder / "draft").write_text(content)
    return land(folder / "draft", "a.tar.gz", url).name


def test_landing_twice_makes_no_double_and_spares_other_files(tmp_path):
    for _ in range(2):
        assert landed(tmp_path, "one", "u1") == "a.tar.gz"
        assert landed(tmp_path, "two", "u2") == f"a-{url_tag('u2')}.tar.gz"
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["one", "two"]


def test_a_link_in_the_way_is_not_followed(tmp_path):
    (tmp_path / "a.tar.gz").symlink_to("elsewhere")
    assert landed(tmp_path, "one", "u") == f"a-{url_tag('u')}.tar.gz"
    assert not (tmp_path / "elsewhere").exists()


def test_a_new_version_replaces_the_old_unless_that_was_edited(tmp_path):
    try:
        os.setxattr(tmp_path, "user.probe", b"")
    except (OSError, AttributeError):
        pytest.skip("this disk keeps no extended attributes")
    assert landed(tmp_path, "one", "u") == landed(tmp_path, "two", "u") == "a.tar.gz"
    (tmp_path / "a.tar.gz").write_text("my notes")
    assert landed(tmp_path, "three", "u") != "a.tar.gz"
    assert (tmp_path / "a.tar.gz").read_text() == "my notes"
