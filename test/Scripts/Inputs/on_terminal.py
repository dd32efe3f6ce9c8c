"""Runs a command with a narrow terminal as its standard error, and prints the bytes it wrote."""
import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios

reader, terminal = pty.openpty()
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 20, 0, 0))
subprocess.run(sys.argv[1:], stderr=terminal, check=True)
os.write(terminal, b"$")
written = b""
while not written.endswith(b"$"):
    written += os.read(reader, 1024)
print(repr(written[:-1]))
