"""Runs a command that can change nothing outside one folder, whatever it is written in, by Linux's Landlock.

Usage: python confine.py FOLDER PROGRAM [ARGUMENT...]
Where the kernel has no Landlock, the command runs all the same, and only `redirects.py` guards the user's files.
"""

import ctypes
import os
import struct
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH, NO_NEW_PRIVILEGES = 1, 1, 38
WRITE_FILE, REMOVE_OR_MAKE_ANYTHING, MOVE_BETWEEN_FOLDERS, TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
RIGHTS_SINCE_VERSION = {1: WRITE_FILE | REMOVE_OR_MAKE_ANYTHING, 2: MOVE_BETWEEN_FOLDERS, 3: TRUNCATE}
DEVICES = ("/dev", "/proc")


def confine_to(folder: str) -> None:
    libc = ctypes.CDLL(None)
    version = libc.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), ASK_VERSION)
    rights = sum(added for since, added in RIGHTS_SINCE_VERSION.items() if version >= since)
    if not rights:
        return
    handled = struct.pack("=Q", rights)
    ruleset = libc.syscall(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0)
    for allowed in (folder, *DEVICES):
        libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, os.open(allowed, os.O_RDONLY)), 0)
    libc.prctl(NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    if libc.syscall(RESTRICT_SELF, ruleset, 0):
        sys.exit("the kernel would not confine the learner to its temporary folder")


if __name__ == "__main__":
    confine_to(sys.argv[1])
    os.execv(sys.argv[2], sys.argv[2:])
