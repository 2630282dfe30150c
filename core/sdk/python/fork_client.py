"""Stands in for a worker: fork_client.py FOLDER ARGUMENT...

It has the fork server in FOLDER start the worker on this process's streams, and ends as that does.
The worker joins this process's group, so that culab kills and awaits it, with all that it started.
"""

import json
import os
import signal
import socket
import sys

request = {
    "arguments": sys.argv[2:],
    "folder": os.getcwd(),
    "environment": dict(os.environ),
    "group": os.getpgrp(),
}
os.chdir(sys.argv[1])  # The path of a socket must be short.
connection = socket.socket(socket.AF_UNIX)
connection.connect("socket")
socket.send_fds(connection, [b" "], [0, 1, 2])
connection.sendall(json.dumps(request).encode() + b"\n")

status = int(connection.recv(16) or -signal.SIGKILL)
if status < 0:
    if status != -signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)
sys.exit(status)
