"""Inside a new network namespace: start the scripted servers named in argv[1], then run the rest of argv."""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

SET_INTERFACE_FLAGS, UP = 0x8914, 0x1

with socket.socket() as probe:
    fcntl.ioctl(probe, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
server = [sys.executable, str(Path(__file__).with_name("model_server.py"))]
servers = [subprocess.Popen([*server, *arguments], stdout=subprocess.PIPE) for arguments in json.loads(sys.argv[1])]
try:
    for each in servers:
        each.stdout.readline()
    sys.exit(subprocess.run(sys.argv[2:], check=False).returncode)
finally:
    for each in servers:
        each.kill()
