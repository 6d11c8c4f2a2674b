#!/usr/bin/env python3
"""Usage: browse.py PAGE SCRIPT

Opens a copy of PAGE in headless Chromium, runs SCRIPT (the body of an async function) once it has
loaded, and prints what that returns as JSON. `settle()` waits for pending events, and the other
functions of HARNESS do what a user would.
"""
import html
import os
import re
import subprocess
import sys
import tempfile

HARNESS = """<script>
const settle = () => new Promise(resolve => setTimeout(resolve, 50));
const press = key => document.activeElement.dispatchEvent(
    new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true}));
const texts = selector => [...document.querySelectorAll(selector)].map(each => each.textContent);
const titles = (root, selector) => [...root.querySelectorAll(selector)].map(each => each.title);
const holding = (selector, text) =>
    [...document.querySelectorAll(selector)].find(each => each.textContent.includes(text));
const link = text => holding("a", text);
const cells = text => [...holding(".row", text).children].slice(0, 2).map(each => each.textContent);
const navigation = () => new Promise(resolve => addEventListener("hashchange", resolve));
const follow = async text => { link(text).click(); await settle(); };
const go = async steps => { history.go(steps); await navigation(); await settle(); };
const open = async text => { holding("summary", text).click(); await settle(); };
function type(text) {
    press("/");
    document.activeElement.value = text;
    document.activeElement.dispatchEvent(new Event("input"));
    return texts("#list a");
}
(async () => { %s })().catch(String).then(result => document.body.replaceChildren(
    Object.assign(document.createElement("output"), {textContent: JSON.stringify(result)})));
</script>"""


def main(page, script):
    with tempfile.TemporaryDirectory() as folder, open(page) as original:
        with open(f"{folder}/page.html", "w") as copy:
            copy.write(original.read() + HARNESS % script)
        done = subprocess.run(
            ["chromium-headless-shell", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={folder}/profile",
             "--virtual-time-budget=5000", "--dump-dom", f"file://{folder}/page.html"],
            capture_output=True, text=True, timeout=120)
    result = re.search(r"<output>(.*)</output>", done.stdout, re.S)
    if not result:
        sys.exit(f"the script gave no result:\n{done.stderr[-2000:]}")
    print(html.unescape(result[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
