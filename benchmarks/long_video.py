"""Peak memory of `limbwise decode` on a minute and on an hour of B-mode video. POSIX only."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import av
import numpy as np

from python_backend.generators.muscle import cues
from python_backend.generators.muscle.files import train_file
from python_backend.sensors.forearm import Forearm

RATE, SIZE = 30, 96


def encode(path: Path, cued: np.ndarray) -> None:
    arm = Forearm(image_shape=(SIZE, SIZE))
    with av.open(str(path), "w") as video:
        stream = video.add_stream("mpeg4", RATE, width=SIZE, height=SIZE, bit_rate=200_000)
        for cue in cued:
            arm.step(cue, 0.0, 1 / RATE)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(arm.bmode(), format="gray")))
        video.mux(stream.encode())


def repeat(source: Path, out: Path, frames: int) -> None:
    with av.open(str(source)) as clip, av.open(str(out), "w") as video:
        stream = video.add_stream_from_template(clip.streams.video[0])
        packets = [(bytes(p), p.is_keyframe) for p in clip.demux(video=0) if p.size]
        for number in range(frames):
            data, is_keyframe = packets[number % len(packets)]
            packet = av.Packet(data)
            packet.stream, packet.time_base = stream, Fraction(1, RATE)
            packet.pts, packet.dts, packet.is_keyframe = number, number, is_keyframe
            video.mux(packet)


def main() -> None:
    with TemporaryDirectory() as scratch:
        clip, targets, model, long, out = (
            Path(scratch, name) for name in ("clip.mp4", "cues.csv", "model", "long.mp4", "out.csv")
        )
        cued = cues.on_off(RATE, 2, hold_s=1.5, ramp_s=0)
        encode(clip, cued)
        np.savetxt(targets, cued, delimiter=",", header=",".join(cues.FINGERS), comments="")
        train_file(clip, targets, model)
        for minutes in (1, 60):
            repeat(clip, long, 60 * RATE * minutes)
            command = ["-m", "python_backend", "decode", long, "--model", model, "--out", out]
            # A child's peak starts from its parent's, so a small process stands between.
            measure = (
                "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
            )
            began = perf_counter()
            said = subprocess.check_output(
                [sys.executable, "-c", measure, sys.executable, *command]
            )
            rows = len(out.read_bytes().splitlines()) - 1
            print(
                f"{minutes:2} min: {rows} rows in {perf_counter() - began:.0f} s, "
                f"peak {int(said.split()[-1]) / 1024:.0f} MB"
            )


if __name__ == "__main__":
    main()
