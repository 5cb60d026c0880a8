import socket
import sys

import pytest

from refute.worker.sandbox.journal import Allowance

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc/net")
both_modes = pytest.mark.parametrize("allowance", [None, Allowance()], ids=["observe", "enforce"])
seccomp_only = pytest.mark.parametrize("front_end", ["seccomp"], indirect=True)


def test_only_the_server_that_was_observed_can_be_reached(box, serve):
    known, other = serve(), serve()
    port, other_port = known.getsockname()[1], other.getsockname()[1]
    allowance = box.observe(f"socket.socket().connect(('localhost', {port}))")
    assert allowance.shared() == [f"the server at 127.0.0.1:{port}"]
    code = f"""
        socket.socket().connect(("127.0.0.1", {port}))
        assert refused("socket.socket().connect(('127.0.0.1', {other_port}))")
    """
    assert box.words(box.run(code, allowance)) == [f"DENIED connect to 127.0.0.1:{other_port}"]
    with pytest.raises(BlockingIOError):
        other.accept()


def test_a_datagram_to_a_stranger_is_not_sent(box, serve):
    server = serve(kind=socket.SOCK_DGRAM)
    address = server.getsockname()
    code = f"""assert refused("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})")"""
    assert box.words(box.run(code, Allowance())) == [f"DENIED connect to 127.0.0.1:{address[1]}"]
    with pytest.raises(BlockingIOError):
        server.recv(1)


@both_modes
def test_a_server_that_the_tests_start_is_theirs_to_call(box, allowance):
    code = """
        server = socket.create_server(("127.0.0.1", 0))
        socket.create_connection(("localhost", server.getsockname()[1])).send(b"x")
        assert server.accept()[0].recv(1) == b"x"
        server = socket.socket(type=socket.SOCK_DGRAM); server.bind(("127.0.0.1", 0))
        socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", server.getsockname())
        server = socket.create_server("sock", family=socket.AF_UNIX)
        socket.socket(socket.AF_UNIX).connect("sock")
    """
    assert box.run(code, allowance) == []


@needs_proc
def test_a_server_in_another_sandboxed_process_can_be_called(box):
    code = """
        reader, writer = os.pipe()
        name = f"\\0refute-test-{os.getpid()}"
        if os.fork() == 0:
            bound = socket.create_server(("127.0.0.1", 0))
            server = bound.dup(); bound.close()
            abstract = socket.create_server(name, family=socket.AF_UNIX)
            os.write(writer, b"%d" % server.getsockname()[1])
            os.read(os.pipe()[0], 1)
        socket.socket().connect(("127.0.0.1", int(os.read(reader, 9))))
        socket.socket(socket.AF_UNIX).connect(name)
    """
    assert box.run(code, Allowance()) == []


def test_trying_to_bind_a_strangers_port_does_not_make_it_ours(box, serve):
    address = serve().getsockname()
    code = f"""
        mine = socket.socket()
        try: mine.bind({address})
        except OSError: pass
        assert refused("socket.socket().connect({address})")
    """
    box.run(code, Allowance())


@needs_proc
@both_modes
def test_a_port_where_nobody_listens_refuses_as_usual(box, allowance):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        code = f"""
            import errno
            assert socket.socket().connect_ex({reserved.getsockname()}) == errno.ECONNREFUSED
        """
        assert box.run(code, allowance) == []


def test_a_strangers_unix_socket_needs_to_have_been_observed(box, serve):
    serve(str(box.root / "outside/sock"))
    connect = "socket.socket(socket.AF_UNIX).connect('../outside/sock')"
    events = box.run(f"assert refused({connect!r})", Allowance())
    assert box.words(events) == ["DENIED connect to outside/sock"]
    assert box.run(connect, box.observe(connect)) == []


def test_a_fixed_port_is_shared(box, serve):
    with serve() as released:
        address = released.getsockname()
    code = f"server = socket.create_server({address}); socket.create_connection({address})"
    assert box.observe(code).shared() == [f"the fixed address 127.0.0.1:{address[1]}"]


@seccomp_only
def test_a_free_port_that_is_picked_and_bound_again_is_not_shared(box):
    code = """
        import ctypes
        syscall, pidfd_open, pidfd_getfd = ctypes.CDLL(None).syscall, 434, 438
        if syscall(pidfd_getfd, syscall(pidfd_open, os.getpid(), 0), 0, 0) < 0:
            sys.exit()  # This container forbids borrowing a socket, so the port counts as fixed.
        with socket.socket() as picker:
            picker.bind(("127.0.0.1", 0)); address = picker.getsockname()
        socket.create_server(address)
    """
    assert box.observe(code).shared() == []


@seccomp_only
def test_seccomp_holds_a_connection_made_from_c(box, serve):
    port = serve().getsockname()[1]
    code = f"""
        import ctypes, errno, struct
        libc, client = ctypes.CDLL(None, use_errno=True), socket.socket()
        address = struct.pack("H", socket.AF_INET) + struct.pack("!H4B8x", {port}, 127, 0, 0, 1)
        assert libc.connect(client.fileno(), address, 16) < 0 and ctypes.get_errno() == errno.EACCES
        client = socket.socket(type=socket.SOCK_DGRAM)
        assert libc.connect(client.fileno(), bytes(16), 16) == 0, "AF_UNSPEC only disconnects"
    """
    assert box.words(box.run(code, Allowance())) == [f"DENIED connect to 127.0.0.1:{port}"]
