"""Imports frameworks once, and forks a worker for each client: fork_server.py FOLDER MODULE...

It must never use CUDA, which does not survive a fork. It ends when its input does.
"""

import contextlib
import gc
import json
import os
import select
import signal
import socket
import sys
import traceback
from typing import NoReturn

from culab.worker import imports, main


def become_worker(client: socket.socket) -> NoReturn:
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    request = json.loads(client.makefile().readline())
    os.setpgid(0, request["group"])
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    main.work(request["arguments"])


def end_worker(worker: int, client: socket.socket) -> None:
    """Its memory on the GPU is free when this returns."""
    os.kill(worker, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    with client, contextlib.suppress(OSError):
        client.send(str(status).encode())


def has_ended(worker: int) -> bool:
    return os.waitid(os.P_PID, worker, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def serve(listener: socket.socket) -> None:
    workers: dict[int, socket.socket] = {}
    while True:
        # The worker reads its client's request, so only a client that has gone counts here.
        watched = select.poll()
        watched.register(sys.stdin, select.POLLIN)
        watched.register(listener, select.POLLIN)
        for client in workers.values():
            watched.register(client, select.POLLHUP)
        ready = dict(watched.poll(10 if workers else None))
        is_over = sys.stdin.fileno() in ready
        for worker, client in list(workers.items()):
            if is_over or client.fileno() in ready or has_ended(worker):
                end_worker(worker, workers.pop(worker))
        if is_over:
            return
        if listener.fileno() in ready:
            client, _ = listener.accept()
            worker = os.fork()
            if worker == 0:
                try:
                    for other in [listener, *workers.values()]:
                        other.close()
                    become_worker(client)
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(1)
            workers[worker] = client


os.chdir(sys.argv[1])
with socket.socket(socket.AF_UNIX) as server:
    server.bind("socket")
    server.listen()
    print("ready", flush=True)
    for output in (sys.stdout, sys.stderr):  # No one reads them any more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
    imports.preload(sys.argv[2:])
    gc.freeze()
    serve(server)
os._exit(0)
