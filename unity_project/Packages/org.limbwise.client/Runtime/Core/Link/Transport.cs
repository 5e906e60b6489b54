using System;
using Limbwise.Wire;

namespace Limbwise.Link
{
    /// <summary>Carries a client's bytes. What it returns is good until the next call.</summary>
    public interface ITransport : IDisposable
    {
        /// <summary>A number that changes with each new connection, and is 0 while there is none.</summary>
        int Connection { get; }

        void Tend(double nowS);

        bool ReceiveMessage(out ReadOnlySpan<byte> message);

        bool ReceiveFrame(out ReadOnlySpan<byte> frame);

        void Send(ReadOnlySpan<byte> message);
    }

    /// <summary>The backend's two ZeroMQ sockets.</summary>
    public sealed class Sockets : ITransport
    {
        readonly ZmtpSocket frames, control;

        public Sockets(int port)
        {
            if (port < 1 || port > 65533) throw new ArgumentException($"There is no port {port}. Give the backend's --port.");
            (frames, control) = (new ZmtpSocket(port, Protocol.FrameTopic), new ZmtpSocket(port + 1));
        }

        public int Connection => control.Open ? control.Opened : 0;

        public void Tend(double nowS)
        {
            frames.Tend(nowS);
            control.Tend(nowS);
        }

        public bool ReceiveMessage(out ReadOnlySpan<byte> message) => control.Receive(out message);

        public bool ReceiveFrame(out ReadOnlySpan<byte> frame) => frames.Receive(out frame);

        public void Send(ReadOnlySpan<byte> message) => control.Send(message);

        public void Dispose()
        {
            frames.Dispose();
            control.Dispose();
        }
    }
}
