"""Writes perf.data files as perf does on Intel hardware, around packets that a test spells out."""

import struct

from harness import require, require_feature, run

PSB = b"\x02\x82" * 8
PSBEND = b"\x02\x23"
MODE_64 = b"\x99\x01"
OVERFLOW = b"\x02\xf3"
DISABLE = b"\x01"
TRANSACTION = {"commit": b"\x99\x20", "begin": b"\x99\x21", "abort": b"\x99\x22"}
PID = 100
PT_ID, MISSES_ID = 1, 2


def with_address(opcode):
    return lambda address: bytes([0xc0 | opcode]) + struct.pack("<Q", address)


tip, enable, fup = with_address(0x0d), with_address(0x11), with_address(0x1d)


def tsc(time):
    return b"\x19" + struct.pack("<Q", time)[:7]


def tnt(outcomes):
    """`TN` is taken, then not taken. A return to its caller counts as taken."""
    return b"".join(bytes([0b100 | (outcome == "T") << 1]) for outcome in outcomes)


def sync(time, address=None):
    return PSB + tsc(time) + MODE_64 + (fup(address) if address else b"") + PSBEND


def padded(data, unit=8):
    return data + bytes(-len(data) % unit)


def record(kind, body, misc=0):
    body = padded(body)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


class Labels:
    """The addresses in a program, as attributes."""

    def __init__(self, program):
        require("nm")
        for address, _, name in map(str.split, run("nm", program).stdout.splitlines()):
            setattr(self, name, int(address, 16))


class PerfData:
    """A recording of one process, whose TSC counts nanoseconds."""

    def __init__(self, program, per_cpu=False, timed=True, snapshots=False, branches=True):
        self.per_cpu = per_cpu
        self.config = 1 | timed << 10 | branches << 13
        self.offsets = {}
        self.build_ids = b""
        self.records = record(70, struct.pack(
            "<18Q", 1, 8, 0, 1, 0, 1, 0x400, 0x800, 2 * per_cpu, snapshots, per_cpu, 0x200, 0x3c000,
            0, 0, 2, 0, 0))
        self.add(3, struct.pack("<II", PID, PID) + b"small\0", time=1, misc=0x2000)
        self.map(program, 0x401000, 0x1000)

    def add(self, kind, body, time, tid=PID, cpu=0, misc=0):
        trailer = struct.pack("<iiQQQ", PID, tid, time, cpu, PT_ID)
        self.records += record(kind, padded(body) + trailer, misc)

    def map(self, path, address, offset, pid=PID):
        place = struct.pack("<iiQQQ24xII", pid, pid, address, 0x1000, offset, 5, 2)
        self.add(10, place + bytes(path) + b"\0", time=2, misc=2)

    def kernel_code(self, address, code):
        """In a record of ftr's own, as a test has no kernel to take it from."""
        self.map(b"//anon", address, 0, pid=-1)
        self.records += record(0x667472, struct.pack("<QQiI", 3, address, -1, len(code)) + code)

    def thread(self, tid):
        self.add(7, struct.pack("<IIIIQ", PID, PID, tid, PID, 3), time=3, tid=tid)

    def switch_in(self, cpu, tid, time):
        self.add(12, struct.pack("<II", PID, tid), time, tid, cpu)
        self.add(14, b"", time, tid, cpu)

    def miss(self, address, time):
        self.records += record(9, struct.pack("<QQiiQQ", MISSES_ID, address, PID, PID, time, 0), 2)

    def packets(self, *packets, cpu=-1, is_truncated=False):
        data = b"".join(packets)
        offset = self.offsets.get(cpu, 0)
        self.offsets[cpu] = offset + len(data)
        self.add(11, struct.pack("<QQQ", offset, len(data), is_truncated), 4, cpu=max(cpu, 0))
        self.records += record(71, struct.pack(
            "<QQQIii4x", len(padded(data)), offset, 1 << 24, max(cpu, 0),
            -1 if self.per_cpu else PID, cpu)) + padded(data)

    def build_id(self, path, digits):
        self.build_ids += record(67, struct.pack("<i20sB3x", -1, bytes.fromhex(digits), 20)
                                 + padded(bytes(path) + b"\0", 64), misc=0x8002)

    def attributes(self):
        """Intel PT and branch misses, each with its id."""
        flags = 1 << 5 | 1 << 18 | self.per_cpu << 26
        return [(padded(struct.pack("<IIQQQQQ", kind, 112, config, 1, 0x10087, 4, flags), 112),
                 struct.pack("<Q", number))
                for kind, config, number in [(8, self.config, PT_ID), (0, 5, MISSES_ID)]]

    def as_pipe(self):
        attributes = b"".join(record(64, b"".join(pair)) for pair in self.attributes())
        return b"PERFILE2" + struct.pack("<Q", 16) + attributes + self.records + self.build_ids

    def as_file(self):
        ids = b"".join(number for _, number in self.attributes())
        table = b"".join(attribute + struct.pack("<QQ", 104 + 8 * i, 8)
                         for i, (attribute, _) in enumerate(self.attributes()))
        start = 104 + len(ids) + len(table)
        features = struct.pack("<QQ", start + len(self.records) + 16, len(self.build_ids))
        header = struct.pack("<8s9Q24x", b"PERFILE2", 104, 128, 104 + len(ids), len(table), start,
                             len(self.records), 0, 0, 4 if self.build_ids else 0)
        return header + ids + table + self.records + (self.build_ids and features + self.build_ids)


def require_emulator():
    require_feature("pt")
    require("qemu-x86_64")


def perf_lists(path, *options):
    """The words of each line of `perf script`, which is the independent decoder."""
    require("perf")
    listing = run("perf", "script", "-i", path, *options, env={"HOME": str(path.parent)})
    return [line.split() for line in listing.stdout.splitlines()]


def ftr_lists(ftr, *options):
    """The words of each line of a listing, without its heading and its events."""
    lines = ftr("dump", *options).stdout.splitlines()
    return [line.split() for line in lines if line[0] != "#" and "/*" not in line]
