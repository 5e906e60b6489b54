using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;
using Limbwise.Wire;

namespace Limbwise.Link
{
    /// <summary>What a backend once sent, played in its place. `unity_project/tools/tape.py` writes one.</summary>
    public sealed class Tape
    {
        const int Version = 1;

        readonly (double timeS, byte[] data)[] messages, frames;

        public Tape(byte[] file)
        {
            var bytes = new MemoryStream();
            using (var zipped = new GZipStream(new MemoryStream(file), CompressionMode.Decompress)) zipped.CopyTo(bytes);
            var reader = new Reader(bytes.ToArray());
            if (reader.Items() != 3 || reader.Int() != Version)
                throw new FormatException("This recording is for another version of Limbwise. Convert it again.");
            messages = reader.Array(Timed);
            frames = reader.Array(Timed);
        }

        public Player Play() => new Player(this);

        static (double, byte[]) Timed(ref Reader reader)
        {
            reader.Items();
            return (reader.Double(), reader.Bytes().Array);
        }

        public sealed class Player : ITransport
        {
            readonly Tape tape;
            readonly Queue<Ack> acks = new Queue<Ack>();
            readonly Writer writer = new Writer();
            readonly string[] command = { "command" };
            double startS = double.NaN, playedS;
            int message, frame;

            internal Player(Tape tape) => this.tape = tape;

            public bool Over => frame == tape.frames.Length;

            public int Connection => 1;

            public void Tend(double nowS)
            {
                if (double.IsNaN(startS)) startS = nowS;
                playedS = nowS - startS;
            }

            public bool ReceiveMessage(out ReadOnlySpan<byte> data)
            {
                if (acks.Count == 0) return Due(tape.messages, ref message, out data);
                data = writer.Encode(acks.Dequeue());
                return true;
            }

            public bool ReceiveFrame(out ReadOnlySpan<byte> data) => Due(tape.frames, ref frame, out data);

            /// <summary>Commands are acknowledged, and change nothing.</summary>
            public void Send(ReadOnlySpan<byte> data)
            {
                var reader = new Reader(data);
                if (reader.Tag(command) != null) acks.Enqueue(new Ack { Id = new Request().Read(ref reader).Id });
            }

            public void Dispose() { }

            bool Due((double timeS, byte[] data)[] track, ref int next, out ReadOnlySpan<byte> data)
            {
                bool due = next < track.Length && track[next].timeS <= playedS;
                data = due ? track[next++].data : null;
                return due;
            }
        }
    }
}
