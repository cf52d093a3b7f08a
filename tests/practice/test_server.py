import re
import signal

import httpx


def test_the_site_is_served_until_ctrl_c(aro):
    with (
        aro.start("practice", "--port", "0") as process,
        httpx.Client(follow_redirects=True, timeout=90) as browser,
    ):
        try:
            said = process.stdout.readline() + process.stdout.readline()
            site, neighbour = re.findall(r"http://127\.0\.0\.1:\d+", said)
            outside = re.findall(r'href="(\w+:[^"]+)"', browser.get(f"{site}/links/").text)
            assert outside == [f"{neighbour}/", f"{neighbour}/missing"]
            assert [browser.get(url).status_code for url in outside] == [200, 404]
            assert f"Sitemap: {site}/sitemap.xml" in browser.get(f"{site}/robots.txt").text
            assert browser.get(f"{site}/api/books?page=2").json()[0]["url"].startswith(f"{site}/books/")
            assert browser.get(f"{site}/%ff%00").status_code == 404

            token = re.search(r'name="token" value="(\w+)"', browser.get(f"{site}/members/").text)[1]
            form = {"token": token, "user": "reader", "password": "practice"}
            assert browser.post(f"{site}/login", data=form).url == f"{site}/members/"

            taken = aro("practice", "--port", site.rpartition(":")[2], code=2).stderr
            assert "another program is using it" in taken and "--port 0" in taken
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[1] == "" and process.returncode == 0
        finally:
            process.kill()


def test_a_port_must_be_one(aro):
    assert "0 to 65535" in aro("practice", "--port", "70000", code=2).stderr
