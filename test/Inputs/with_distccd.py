"""Runs a distcc command whose one job goes to a distccd on a free loopback port.

The arguments are the server's options, `--`, and the command.
"""

import os
import socket
import subprocess
import sys

split = sys.argv.index("--")
options, command = sys.argv[1:split], sys.argv[split + 1 :]
with socket.create_server(("127.0.0.1", 0)) as listener:
    listener.settimeout(60)
    hosts = f"127.0.0.1:{listener.getsockname()[1]}"
    client = subprocess.Popen(
        command, env=os.environ | {"DISTCC_HOSTS": hosts, "DISTCC_FALLBACK": "0"}
    )
    connection, _ = listener.accept()
    with connection:
        server = ["distccd", "--inetd", "--log-stderr", *options]
        subprocess.run(server, stdin=connection, stdout=connection, check=True)
sys.exit(client.wait())
