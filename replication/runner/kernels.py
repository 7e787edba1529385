"""Notebook kernels, each forked from a server that has already imported what notebooks need.

That saves about three seconds for each notebook. Windows cannot fork, and starts each afresh.
"""

import gc
import multiprocessing
import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any
from unittest.mock import patch

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

_CONTEXT: Any = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
# Nothing is imported from the working folder. The cores go to notebooks and their workers, and
# BLAS's own threads would only contend.
_SETTINGS = {"PYTHONSAFEPATH": "1", "MPLBACKEND": "module://matplotlib_inline.backend_inline"}
_SETTINGS |= {f"{blas}_NUM_THREADS": "1" for blas in ("OPENBLAS", "MKL", "OMP")}
# Linux's allocator keeps what one trial frees for the next, and does not page it in again.
_SETTINGS |= {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


def start_server() -> None:
    """Start the server, unless it is running, without waiting for its imports."""
    if os.name == "posix":
        from multiprocessing import forkserver

        if len(os.fsencode(tempfile.gettempdir())) > 60:  # a socket's path has about 100 bytes
            tempfile.tempdir = "/tmp"
        forkserver.set_forkserver_preload(["replication.runner.preload"])
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # or Ctrl-C would print its trace
        with patch.dict(os.environ, _SETTINGS):
            forkserver.ensure_running()
        signal.signal(signal.SIGINT, handler)


def manager(folder: Path, environment: dict[str, str], stop: Event) -> type[AsyncKernelManager]:
    """Its kernel keeps its sockets and its `log` in the folder, and ends when `stop` is set."""

    class Forking(LocalProvisioner):
        async def launch_kernel(self, *_: Any, **__: Any) -> Any:
            (folder / "log").touch()  # it is read even if the kernel dies at once
            variables = os.environ | _SETTINGS | environment
            self.process = kernel = _Kernel(target=_serve, args=(folder, variables))
            kernel.start()
            Thread(target=kernel.end_when, args=(stop,), daemon=True).start()
            return self.connection_info

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            if os.name == "posix":  # private sockets, and no race for ports
                options |= {"transport": "ipc", "ip": str(folder / "socket")}
            options["connection_file"] = str(folder / "connection.json")
            super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
            self.provisioner = Forking(kernel_spec=self.kernel_spec, parent=self)

    return Manager


class _Kernel(_CONTEXT.Process):
    """A process with what Jupyter expects of a `subprocess.Popen`."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        return self.exitcode

    wait = poll

    def end_when(self, stop: Event) -> None:
        stop.wait()
        self.send_signal()

    def send_signal(self, *_: object) -> None:
        """Whatever the signal, end the kernel and its workers."""
        with suppress(psutil.NoSuchProcess):
            workers = psutil.Process(self.pid).children(recursive=True) if self.is_alive() else []
            self.kill()
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.terminate()
        self.join()


def _serve(folder: Path, variables: dict[str, str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    gc.freeze()  # the collector need not visit all that was imported
    os.environ.clear()
    os.environ |= variables | {"IPYTHONDIR": str(folder)}  # not the user's profile
    log = os.open(folder / "log", os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(log, stream)
    Thread(target=_end_with_the_runner, daemon=True).start()
    IPKernelApp.launch_instance(["-f", str(folder / "connection.json")], ignore_cwd=True)


def _end_with_the_runner() -> None:
    """Even if it is killed outright."""
    _CONTEXT.parent_process().join()
    os._exit(1)
