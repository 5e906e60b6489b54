using System;
using System.Buffers.Binary;
using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Limbwise.Link
{
    /// <summary>
    /// A ZeroMQ SUB or DEALER (ZMTP 3.0, NULL security) to this computer, which reconnects by itself.
    /// It has no thread and never blocks, so it cannot hold up a frame or a script reload.
    /// </summary>
    public sealed class ZmtpSocket : IDisposable
    {
        public const int MaxPartBytes = 4 << 20;
        const double RetryS = 0.2, HandshakeS = 2.0;
        const int GreetingBytes = 64;
        const byte More = 1, Long = 2, Command = 4;

        enum Stage { Closed, Connecting, Greeting, Handshake, Open }

        readonly IPEndPoint address;
        readonly byte[] ready, subscription;
        readonly byte[] outbox = new byte[64 << 10];
        byte[] inbox = new byte[64 << 10];
        int start, end, unsent;
        Socket socket;
        Stage stage;
        double nowS, deadlineS = double.NegativeInfinity;

        /// <summary>A SUB for `topic`, or a DEALER without one.</summary>
        public ZmtpSocket(int port, string topic = null)
        {
            address = new IPEndPoint(IPAddress.Loopback, port);
            string type = topic == null ? "DEALER" : "SUB";
            ready = Encoding.ASCII.GetBytes($"\u0005READY\u000bSocket-Type\0\0\0{(char)type.Length}{type}");
            subscription = topic == null ? null : Encoding.ASCII.GetBytes("\u0001" + topic);
        }

        public bool Open => stage == Stage.Open;

        /// <summary>How many connections have been opened.</summary>
        public int Opened { get; private set; }

        /// <summary>Connects, and sends what could not be sent before.</summary>
        public void Tend(double timeS)
        {
            nowS = timeS;
            if (stage == Stage.Closed && nowS >= deadlineS) Connect();
            if (stage == Stage.Connecting && socket.Poll(0, SelectMode.SelectWrite)) Greet();
            else if (stage != Stage.Closed && !Open && nowS >= deadlineS) Close();
            Flush();
        }

        /// <summary>The last part of the next message. It is good until the next call.</summary>
        public bool Receive(out ReadOnlySpan<byte> body)
        {
            body = default;
            while (stage >= Stage.Greeting)
            {
                if (stage == Stage.Greeting && end - start >= GreetingBytes) AcceptGreeting();
                else if (stage == Stage.Greeting || !TakePart(out byte flags, out body))
                {
                    if (!Fill()) break;
                }
                else if (stage == Stage.Handshake) AcceptReady(flags, body);
                else if ((flags & (More | Command)) == 0) return true;
            }
            return false;
        }

        /// <summary>Nothing is kept for a backend that is not there: it would reach the next visit.</summary>
        public void Send(ReadOnlySpan<byte> message)
        {
            if (Open) Put(0, message);
        }

        /// <summary>Sleeps until bytes arrive. For programs that have no frame loop.</summary>
        public void Wait(double seconds)
        {
            if (stage >= Stage.Greeting) socket.Poll((int)(seconds * 1e6), SelectMode.SelectRead);
        }

        public void Dispose() => Close();

        void Connect()
        {
            socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp)
            {
                NoDelay = true,
                Blocking = false,
            };
            (stage, deadlineS) = (Stage.Connecting, nowS + HandshakeS);
            try
            {
                socket.Connect(address);
            }
            catch (SocketException error)
            {
                SocketError code = error.SocketErrorCode;
                if (code != SocketError.WouldBlock && code != SocketError.InProgress) Close();
            }
        }

        void Greet()
        {
            Span<byte> greeting = outbox.AsSpan(0, unsent = GreetingBytes);
            greeting.Clear();
            (greeting[0], greeting[9], greeting[10]) = (0xff, 0x7f, 3);
            Encoding.ASCII.GetBytes("NULL", 0, 4, outbox, 12);
            (stage, deadlineS) = (Stage.Greeting, nowS + HandshakeS);
        }

        void AcceptGreeting()
        {
            bool zmtp3 = inbox[start] == 0xff && inbox[start + 9] == 0x7f && inbox[start + 10] >= 3;
            (start, stage) = (start + GreetingBytes, Stage.Handshake);
            if (zmtp3) Put(Command, ready);
            else Close();
        }

        void AcceptReady(byte flags, ReadOnlySpan<byte> body)
        {
            if ((flags & Command) == 0 || !body.StartsWith(ready.AsSpan(0, 6)))
            {
                Close();
                return;
            }
            stage = Stage.Open;
            Opened++;
            if (subscription != null) Send(subscription);
        }

        bool TakePart(out byte flags, out ReadOnlySpan<byte> body)
        {
            body = default;
            flags = start < end ? inbox[start] : (byte)0;
            int head = (flags & Long) == 0 ? 2 : 9;
            if (end - start < head) return false;
            ulong size = head == 2 ? inbox[start + 1] : BinaryPrimitives.ReadUInt64BigEndian(inbox.AsSpan(start + 1));
            if (size > MaxPartBytes) Close();
            if (stage == Stage.Closed || end - start - head < (int)size) return false;
            body = inbox.AsSpan(start + head, (int)size);
            start += head + (int)size;
            return true;
        }

        bool Fill()
        {
            if (stage == Stage.Closed) return false;
            Buffer.BlockCopy(inbox, start, inbox, 0, end - start);
            (start, end) = (0, end - start);
            if (end == inbox.Length) Array.Resize(ref inbox, 2 * end);
            int count = socket.Receive(inbox, end, inbox.Length - end, SocketFlags.None, out SocketError error);
            if (error == SocketError.Success && count > 0)
            {
                end += count;
                return true;
            }
            if (error != SocketError.WouldBlock) Close();
            return false;
        }

        void Put(byte flags, ReadOnlySpan<byte> body)
        {
            int head = body.Length < 256 ? 2 : 9;
            if (unsent + head + body.Length > outbox.Length) return; // Dropped, as at a high-water mark.
            outbox[unsent] = head == 2 ? flags : (byte)(flags | Long);
            if (head == 2) outbox[unsent + 1] = (byte)body.Length;
            else BinaryPrimitives.WriteInt64BigEndian(outbox.AsSpan(unsent + 1), body.Length);
            body.CopyTo(outbox.AsSpan(unsent + head));
            unsent += head + body.Length;
            Flush();
        }

        void Flush()
        {
            if (unsent == 0) return;
            int count = socket.Send(outbox, 0, unsent, SocketFlags.None, out SocketError error);
            if (count > 0) Buffer.BlockCopy(outbox, count, outbox, 0, unsent -= count);
            if (error != SocketError.Success && error != SocketError.WouldBlock) Close();
        }

        void Close()
        {
            socket?.Dispose();
            (socket, stage, deadlineS) = (null, Stage.Closed, nowS + RetryS);
            start = end = unsent = 0;
        }
    }
}
