using System.Diagnostics;
using System.Numerics;
using System.Text.Json;
using Limbwise;
using Limbwise.Body;
using Limbwise.Link;
using Limbwise.Session;
using Limbwise.Wire;

/// <summary>The C# half of benchmarks/csharp.py. Each prints one line of JSON.</summary>
static class Timings
{
    static double NowS => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

    /// <summary>
    /// For each line on standard input, one frame is waiting on the socket. Times the whole update that takes it
    /// (receive, decode, interpolate, safety, retarget), with and without sending poses, and counts what it allocates.
    /// </summary>
    public static void Frames(int port)
    {
        using var visit = new Visit(new Sockets(port), Visit.Hello("patient", [], []));
        AvatarModel model = BuiltInAvatar.List().Load("");
        while (visit.Figure == null)
        {
            visit.Update(NowS, default);
            Thread.Sleep(1);
        }
        var retargeter = new Retargeter(visit.Figure, (string name, out Vector3 position, out Quaternion rotation) =>
        {
            (position, rotation) = (model.Starts[Array.IndexOf(model.Bones, name)], Quaternion.Identity);
            return true;
        });
        var device = new Tracker { Tracked = true, Position = Vector3.UnitY, Rotation = Quaternion.Identity };
        visit.Client.Tell(new Poses()); // Says that it is ready.
        var rows = new List<double[]>();
        while (Console.ReadLine() is string line)
        {
            var controls = new Controls { Headset = line == "headset", Worn = true, Head = device, Left = device, Right = device };
            int seq = visit.Client.Timeline.Newest.Seq;
            (long bytes, double startS) = (GC.GetAllocatedBytesForCurrentThread(), NowS);
            visit.Update(startS, controls);
            retargeter.Update();
            (double seconds, bytes) = (NowS - startS, GC.GetAllocatedBytesForCurrentThread() - bytes);
            if (visit.Client.Timeline.Newest.Seq != seq) rows.Add([controls.Headset ? 1 : 0, seconds, bytes]);
            Console.WriteLine();
        }
        Console.WriteLine(JsonSerializer.Serialize(rows));
    }

    /// <summary>Poses out on the DEALER, until the frame that answers them is back on the SUB and decoded.</summary>
    public static void RoundTrips(int port, int count)
    {
        using ZmtpSocket frames = new(port, Protocol.FrameTopic), control = new(port + 1);
        (Writer writer, Poses poses, Frame frame) = (new(), new(), new());
        var seconds = new List<double>();
        for (double untilS = NowS + 0.3; NowS < untilS || !frames.Open || !control.Open; Thread.Sleep(2))
            foreach (ZmtpSocket socket in new[] { frames, control })
            {
                socket.Tend(NowS);
                socket.Receive(out _);
            }
        while (seconds.Count < count)
        {
            double startS = NowS;
            control.Send(writer.Encode(poses));
            ReadOnlySpan<byte> data;
            while (!frames.Receive(out data))
            {
                if (NowS - startS > 10) throw new TimeoutException("No frame came back.");
                frames.Wait(1);
            }
            var reader = new Reader(data);
            frame.Read(ref reader);
            seconds.Add(NowS - startS);
        }
        Console.WriteLine(JsonSerializer.Serialize(seconds));
    }
}
