import subprocess

import msgpack
import pytest

from protocol import generate_csharp
from protocol.make_golden import FOLDER

GOLDEN = {path.stem: path.read_bytes() for path in sorted(FOLDER.glob("*.msgpack"))}


def side(name):
    if name.split("_")[0] in ("hello", "ping", "poses", "command"):
        return "client"
    return "frame" if name == "frame" else "backend"


def echo(runner, messages):
    lines = "".join(f"{side(name)} {data.hex()}\n" for name, data in messages)
    result = subprocess.run([*runner, "echo"], input=lines, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr
    return [
        line if line in ("refused", "unknown") else msgpack.unpackb(bytes.fromhex(line))
        for line in result.stdout.split()
    ]


def nearly(value):
    """Positions and rotations are single precision in C#."""
    if isinstance(value, dict):
        return {key: nearly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [nearly(item) for item in value]
    return pytest.approx(value, abs=1e-6) if isinstance(value, float) else value


def test_the_generated_types_are_not_stale():
    fresh = generate_csharp.PATH.read_text("utf-8") == generate_csharp.source()
    assert fresh, "Run: python -m protocol.generate_csharp"


def test_every_golden_message_survives_its_csharp_type(runner):
    assert len(GOLDEN) > 20
    expected = [nearly(msgpack.unpackb(data)) for data in GOLDEN.values()]
    assert echo(runner, GOLDEN.items()) == expected


def test_unknown_keys_of_every_kind_are_passed_over(runner):
    extras = [
        None, True, -5, -200, -40_000, -(2**40), 200, 2**20, 2**63, 1.5, "é" * 20, "x" * 70_000,
        b"", b"x" * 300, [[{"type": "ack"}]] * 20, dict.fromkeys(map(str, range(20))),
        msgpack.ExtType(1, b"1234"), msgpack.ExtType(1, b"x" * 300),
    ]  # fmt: skip
    ack = {"id": 70_000, "type": "ack"}
    sent = [("ack", msgpack.packb({"new": extra} | ack)) for extra in extras]
    assert echo(runner, sent) == [ack] * len(extras)


def test_unknown_types_are_ignored(runner):
    sent = [{"type": "new", "id": 1}, {"type": "event", "id": 1, "body": {"type": "new"}}]
    assert echo(runner, [("ack", msgpack.packb(each)) for each in sent]) == ["unknown"] * 2


def test_a_message_that_is_cut_short_or_of_the_wrong_kind_is_refused(runner):
    bad = [(name, data[:end]) for name, data in GOLDEN.items() for end in range(1, len(data), 7)]
    bad += [("ack", msgpack.packb({"type": "ack", "id": value})) for value in ("1", 2**40, 1.5)]
    bad.append(("ack", b"\x81\xa1x" + b"\x91" * 100_000))
    assert echo(runner, bad) == ["refused"] * len(bad)
