"""Reads and writes the blocks of a result by docs/format.md alone, without hotspur's code."""

import struct
import zlib
from typing import NamedTuple

FILE_HEADER_BYTES = 16
HEADER = struct.Struct("<4sIIIQQQ20sI")
COMMIT, INDEX = "!commit", "!index"


class Block(NamedTuple):
    name: str
    start: int
    end: int
    row_count: int
    weight: int


def blocks(data):
    """Each block that is there whole. Their checksums must be right."""
    start = FILE_HEADER_BYTES
    while start + HEADER.size <= len(data):
        magic, size, checksum, rows, _, _, weight, name, own = HEADER.unpack_from(data, start)
        end = start + HEADER.size + size
        assert magic == b"HSPB" and own == zlib.crc32(data[start : start + HEADER.size - 4])
        if end > len(data):
            return
        assert checksum == zlib.crc32(data[start + HEADER.size : end])
        yield Block(name.rstrip(b"\0").decode(), start, end, rows, weight)
        start = end


def committed_blocks(data):
    """The blocks up to the last commit, and that one."""
    found = list(blocks(data))
    while found and found[-1].name != COMMIT:
        found.pop()
    return found


def is_finished(data):
    found = list(blocks(data))
    return bool(found) and found[-1].name == INDEX


def with_checksum(data):
    return data + struct.pack("<I", zlib.crc32(data))


def block(name, row_count, payload):
    fields = [b"HSPB", len(payload), zlib.crc32(payload), row_count, 0, 0, 0, name.encode(), 0]
    return with_checksum(HEADER.pack(*fields)[:-4]) + payload


def column(name, encoding, plain):
    return name.encode() + bytes([0, encoding, len(plain), len(plain)]) + plain
