using System;
using System.Collections.Generic;
using Limbwise.Body;
using Limbwise.Wire;

namespace Limbwise.Link
{
    /// <summary>One side of the conversation in `protocol/README.md`. Call `Poll` every frame.</summary>
    public sealed class Client : IDisposable
    {
        const int MaxPending = 256, RememberedEvents = 4096, MostPerPoll = 8192;
        static readonly Ping ping = new Ping();

        public readonly Timeline Timeline = new Timeline();

        /// <summary>What happened since the poll before, each event once.</summary>
        public readonly List<IMessage> Events = new List<IMessage>();

        readonly ITransport transport;
        readonly Hello hello;
        readonly Writer writer = new Writer();
        readonly List<(Request request, Action acknowledged)> pending = new List<(Request, Action)>();
        readonly HashSet<int> seen = new HashSet<int>();
        readonly Queue<int> seenOrder = new Queue<int>();
        double nowS, spokeS, askedS = double.NegativeInfinity;
        int connection, lastRequest, sceneId;

        public Client(ITransport transport, Hello hello)
        {
            (this.transport, this.hello) = (transport, hello);
            hello.Client = Guid.NewGuid().ToString("N");
            if (writer.Encode(hello).Length > Protocol.MaxMessageBytes)
                throw new ArgumentException("The names of the sceneries and prefabs are over 16 KiB. List fewer.");
        }

        /// <summary>Whether the backend has welcomed this connection.</summary>
        public bool Connected { get; private set; }

        /// <summary>The latest welcome. It and the figures are null before the first.</summary>
        public Welcome Welcome { get; private set; }
        public Figure Figure { get; private set; }
        public Figure Coach { get; private set; }

        /// <summary>A new object whenever anything in it changes.</summary>
        public Scene Scene { get; private set; } = new Scene();

        /// <summary>Why the backend last refused something, or sent what could not be read.</summary>
        public string Problem { get; private set; } = "";

        /// <summary>When the last frame arrived.</summary>
        public double FrameS { get; private set; } = double.NegativeInfinity;

        /// <summary>Takes in all that has arrived. `timeS` is any steady clock.</summary>
        public void Poll(double timeS)
        {
            nowS = timeS;
            Events.Clear();
            transport.Tend(nowS);
            NoteConnection();
            for (int left = MostPerPoll; left > 0 && transport.ReceiveMessage(out ReadOnlySpan<byte> message); left--)
                Take(message, frame: false);
            NoteConnection();
            for (int left = MostPerPoll; left > 0 && transport.ReceiveFrame(out ReadOnlySpan<byte> frame); left--)
                if (Connected) Take(frame, frame: true);
            if (FrameS == nowS && Timeline.Newest != null) Timeline.Heard(nowS);
            KeepInTouch();
        }

        /// <summary>
        /// Sends a command until the backend acknowledges it, or the visit changes.
        /// Returns false if too many are waiting already. A stop or pause is always taken.
        /// </summary>
        public bool Command(IMessage command, Action acknowledged = null)
        {
            if (pending.Count >= MaxPending && !(command is Stop || command is Pause)) return false;
            var request = new Request { Id = ++lastRequest, Body = command };
            if (pending.Count == 0 && Connected) askedS = nowS;
            pending.Add((request, acknowledged));
            Tell(request);
            return true;
        }

        /// <summary>Sends a message once, if connected.</summary>
        public void Tell(IMessage message)
        {
            if (Connected) Say(message);
        }

        public void Dispose() => transport.Dispose();

        void NoteConnection()
        {
            if (connection == transport.Connection) return;
            (connection, Connected, askedS) = (transport.Connection, false, double.NegativeInfinity);
        }

        void Take(ReadOnlySpan<byte> data, bool frame)
        {
            try
            {
                var reader = new Reader(data);
                if (!frame)
                {
                    Handle(Messages.FromBackend(ref reader));
                    return;
                }
                Timeline.Add(data, Figure);
                FrameS = nowS;
            }
            catch (FormatException error)
            {
                Problem = $"The backend could not be understood. {error.Message} Upgrade it and this client together.";
            }
        }

        void Handle(IMessage message)
        {
            switch (message)
            {
                case Welcome welcome:
                    Begin(welcome);
                    break;
                case Refused { Code: "hello_first" }:
                    if (Connected) (Connected, askedS) = (false, double.NegativeInfinity);
                    break;
                case Refused refused:
                    Problem = refused.Reason;
                    if (refused.Code is "version" or "full" or "taken") Connected = false;
                    break;
                case Ack ack:
                    Acknowledged(ack.Id);
                    break;
                case Report report when Connected:
                    Say(new Ack { Id = report.Id });
                    if (report.Body is Scene scene)
                    {
                        if (report.Id > sceneId) Show(scene, report.Id);
                    }
                    else if (report.Body != null && IsNew(report.Id)) Events.Add(report.Body);
                    break;
            }
        }

        void Begin(Welcome welcome)
        {
            if (welcome.Visit != Welcome?.Visit)
            {
                (Figure, Coach) = (new Figure(welcome), new Figure(welcome));
                if (Welcome != null) pending.Clear();
                seen.Clear();
                seenOrder.Clear();
                Timeline.Clear();
                FrameS = double.NegativeInfinity;
            }
            (Welcome, Connected, Problem, askedS) = (welcome, true, "", double.NegativeInfinity);
            Show(welcome.Scene, 0);
        }

        void Show(Scene scene, int id)
        {
            (Scene, sceneId) = (scene, id);
            Figure.Describe(scene);
        }

        void Acknowledged(int id)
        {
            int index = pending.FindIndex(waiting => waiting.request.Id == id);
            if (index < 0) return;
            Action acknowledged = pending[index].acknowledged;
            pending.RemoveAt(index);
            acknowledged?.Invoke();
        }

        bool IsNew(int id)
        {
            if (!seen.Add(id)) return false;
            seenOrder.Enqueue(id);
            if (seenOrder.Count > RememberedEvents) seen.Remove(seenOrder.Dequeue());
            return true;
        }

        void KeepInTouch()
        {
            if (connection == 0) return;
            if (nowS - askedS >= Protocol.ResendS)
            {
                askedS = nowS;
                if (!Connected) Say(hello);
                foreach ((Request request, Action _) in pending) Tell(request);
            }
            if (nowS - spokeS >= Protocol.PatientPingS / 2) Tell(ping);
        }

        void Say(IMessage message)
        {
            transport.Send(writer.Encode(message));
            spokeS = nowS;
        }
    }
}
