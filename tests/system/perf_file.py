"""Writes perf.data files by the format's description, for what the local perf cannot make."""

import struct

IP, TID, TIME, CHAIN, PERIOD, IDENTIFIER = 1, 2, 4, 1 << 5, 1 << 8, 1 << 16
KERNEL, USER = 1, 2
CONTEXTS = {KERNEL: 2**64 - 128, USER: 2**64 - 512}
CPU_CLOCK = (1, 0)
KERNEL_NAME = "[kernel.kallsyms]"
MS = 1_000_000


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


class PerfFile:
    """`events` gives each name its type and config. An event's id is its position, from 1."""

    def __init__(self, events=None, order="<", host="elsewhere", architecture="x86_64"):
        self.events = events or {"cpu-clock": CPU_CLOCK}
        self.order = order
        self.texts = {3: host, 4: "5.4.0", 6: architecture}
        self.builds = b""
        self.records = []

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def framed(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.framed(kind, body, misc))

    def add_kernels(self, kind, body, time_ns=0, pid=0, misc=0):
        """One of the kernel's records, which end in their thread, time and event."""
        self.add(kind, body + self.pack("IIQQ", pid, pid, time_ns, 1), misc)

    def name(self, pid, name, time_ns=0):
        self.add_kernels(3, self.pack("II", pid, pid) + padded(name), time_ns, pid)

    def fork(self, pid, time_ns):
        self.add_kernels(7, self.pack("IIIIQ", pid, 1, pid, 1, time_ns), time_ns, pid)

    def exit(self, pid, time_ns):
        self.add_kernels(4, self.pack("IIIIQ", pid, 1, pid, 1, time_ns), time_ns, pid)

    def map(self, pid, start, size, path, offset=0, time_ns=0, mode=USER):
        body = self.pack("IIQQQ", pid, pid, start, size, offset) + padded(str(path))
        self.add_kernels(1, body, time_ns, pid, mode)

    def sample(self, pid, time_ns, *chain, period=MS, event=1, mode=USER):
        start = self.pack("QQIIQQ", event, chain[0], pid, pid, time_ns, period)
        rest = self.pack(f"{len(chain) + 2}Q", len(chain) + 1, CONTEXTS[mode], *chain)
        self.add(9, start + rest, mode)

    def end_round(self):
        self.add(68)

    def build(self, path, build_id, mode=USER):
        body = self.pack("i24s", -1, bytes.fromhex(build_id)) + padded(str(path))
        self.builds += self.framed(0, body, mode)

    def attribute(self, kind, config):
        sample_id_all = 1 << (18 if self.order == "<" else 63 - 18)
        fields = IDENTIFIER | IP | TID | TIME | PERIOD | CHAIN
        return self.pack("IIQQQQQ16x", kind, 64, config, MS, fields, 0, sample_id_all)

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def features(self):
        names = self.pack("II", len(self.events), 64)
        for number, (name, event) in enumerate(self.events.items(), 1):
            names += self.attribute(*event) + self.pack("I", 1) + self.string(name)
            names += self.pack("Q", number)
        texts = {number: self.string(text) for number, text in self.texts.items()}
        return {2: self.builds, **texts, 12: names}

    def write(self, path):
        count, data, features = len(self.events), b"".join(self.records), self.features()
        ids = self.pack(f"{count}Q", *range(1, count + 1))
        attributes = b"".join(
            self.attribute(*event) + self.pack("QQ", 104 + 8 * i, 8)
            for i, event in enumerate(self.events.values())
        )
        data_offset = 104 + len(ids) + len(attributes)
        table, offset = b"", data_offset + len(data) + 16 * len(features)
        for contents in features.values():
            table += self.pack("QQ", offset, len(contents))
            offset += len(contents)
        magic = int.from_bytes(b"PERFILE2", "little")
        sections = (104 + len(ids), len(attributes), data_offset, len(data), 0, 0)
        header = self.pack("10Q24x", magic, 104, 80, *sections, sum(1 << n for n in features))
        path.write_bytes(header + ids + attributes + data + table + b"".join(features.values()))
        return path
