"""A real nginx with WebDAV, on loopback, as a team would run for a shared cache."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from needs import missing
from processes import eventually

TOKEN = "a-secret-of-the-tests"

# nginx takes over a socket that the test has bound, so no other program can get the port first.
CONFIG = """
daemon off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    server {
        listen 127.0.0.1:PORT;
        root store;
        dav_methods PUT;
        create_full_put_path on;
        location /private/ {
            if ($http_authorization != "Bearer TOKEN") { return 401; }
        }
    }
}
"""


@dataclass(frozen=True)
class Nginx:
    url: str
    store: Path


@contextmanager
def nginx(folder):
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if (
        not program
        or b"http_dav" not in subprocess.run([program, "-V"], capture_output=True).stderr
    ):
        missing("nginx with WebDAV is not installed; Debian's has it, and conda-forge's does not")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        port, number = listener.getsockname()[1], listener.fileno()
        (folder / "nginx.conf").write_text(
            CONFIG.replace("PORT", str(port)).replace("TOKEN", TOKEN)
        )
        words = [program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
        if os.getuid() == 0:  # Its workers would be nobody, who may not enter the folder.
            words += ["-g", "user root;"]
        process = subprocess.Popen(words, env={"NGINX": f"{number};"}, pass_fds=[number])
        try:
            eventually(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield Nginx(f"http://127.0.0.1:{port}/", folder / "store")
        finally:
            process.terminate()
            process.wait()
