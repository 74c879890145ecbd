"""The Prolog side of the pipe: a script that runs janus on its main thread.

It imports next to nothing, because every engine waits for it to start.
"""

import _thread
import marshal
import os
import select
import signal
import sys

_inbox = os.fdopen(int(sys.argv[1]), "rb")
_outbox = os.fdopen(int(sys.argv[2]), "wb")
_stopping = False


def send(message: object) -> None:
    """Send one message to the parent."""
    data = marshal.dumps(message)  # type: ignore[arg-type]
    _outbox.write(len(data).to_bytes(8, "little") + data)
    _outbox.flush()


def receive() -> list[object]:
    """Wait for the parent's next message."""
    global _stopping
    size = int.from_bytes(_inbox.read(8), "little")
    if not size:
        os._exit(0)
    message: list[object] = marshal.loads(_inbox.read(size))
    _stopping = message == ["stop"]
    return message


def exchange(message: object) -> list[object]:
    """Send a message and return the reply. Cleanup goals get no service once a query is ending."""
    if _stopping:
        return ["stop"]
    send(message)
    return receive()


def _exit_with_parent() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
    hang_up = select.poll()
    hang_up.register(_inbox, 0)
    hang_up.poll()
    # The whole group, so that a command started by an action cannot outlive its journal entry.
    os.killpg(0, signal.SIGKILL)


def _start(prolog_folder: str):  # type: ignore[no-untyped-def]
    for descriptor in (_inbox, _outbox):
        os.set_inheritable(descriptor.fileno(), False)
    saved = dict(os.environ)
    os.environ["XDG_CONFIG_HOME"] = prolog_folder  # keeps the user's init.pl out
    try:
        import janus_swi
    except ImportError as error:
        send(["broken", str(error)])
        os._exit(1)
    os.environ.clear()
    os.environ.update(saved)
    janus_swi.query_once(
        "use_module(File, []), orlog_serve:start", {"File": f"{prolog_folder}/serve.pl"}
    )
    return janus_swi


def _main() -> None:
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    _thread.start_new_thread(_exit_with_parent, ())
    janus = _start(sys.argv[3])  # type: ignore[no-untyped-call,unused-ignore]
    while True:
        message = receive()
        if not _stopping:
            try:
                response = janus.apply_once("orlog_serve", "response", message[1])
            except janus.PrologError:
                response = ["aborted"]
            if not _stopping:
                send(response)
        if _stopping:
            try:  # noqa: SIM105 - contextlib would slow the start
                janus.query_once("true, true")  # a signal that came too late is spent here
            except janus.PrologError:
                pass
            send(["stopped"])


if __name__ == "__main__":
    _main()
