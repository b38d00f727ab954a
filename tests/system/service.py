"""Drives tests/workloads/service.c, and recordings that run beside a test."""

import contextlib
import subprocess

from harness import INCLUDE, TIMEOUT_S, wait_until


def build_service(workloads, *flags, **options):
    return workloads.build("service.c", INCLUDE, "-pthread", *flags, **options)


class Service:
    def __init__(self, process):
        self.process = process
        self.pid = process.pid

    def ask(self, request):
        """Gives the CPU time that the process used meanwhile."""
        self.process.stdin.write(request + "\n")
        self.process.stdin.flush()
        return float(self.process.stdout.readline())


@contextlib.contextmanager
def ended_afterwards(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def running(hotspur, *command, env=None):
    """The service, as the user who runs hotspur."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    process = subprocess.Popen(command, **pipes, **hotspur.process_options(env))
    with ended_afterwards(process):
        service = Service(process)
        service.ask("nothing")
        yield service


class Recording(Service):
    """If it launched the service, it can be asked in its place."""

    def __init__(self, hotspur, name, process):
        super().__init__(process)
        self.hotspur = hotspur
        self.name = name

    def control(self, *words, **options):
        return self.hotspur.run("control", self.name, *words, **options)

    def finish(self, status=0):
        self.process.wait(TIMEOUT_S)
        stderr = self.process.stderr.read()
        assert self.process.returncode == status and "Sanitizer" not in stderr, stderr
        return self.hotspur.open(self.name)

    def stop(self):
        self.control("stop")
        return self.finish()


@contextlib.contextmanager
def recording(hotspur, *arguments, name="r.hsp", **options):
    """Returns once the recorder answers."""
    process = hotspur.start(
        "record", "-q", "-o", name, *arguments, stdin=subprocess.PIPE, **options
    )
    with ended_afterwards(process):
        wait_until(lambda: (hotspur.folder / name).exists() or process.poll() is not None)
        started = Recording(hotspur, name, process)
        if started.control("status", status=None).returncode != 0:
            started.finish()
        yield started
