using Limbwise.Session;
using UnityEngine;
using UnityEngine.Events;

namespace Limbwise
{
    /// <summary>A named event, from the script or to it.</summary>
    [AddComponentMenu("Limbwise/Named Signal")]
    public sealed class NamedSignal : Follower
    {
        public string signal = "";

        [Tooltip("The script has raised it, with this value.")]
        public UnityEvent<float> onSignal = new();

        [Tooltip("The backend has received a Raise.")]
        public UnityEvent onAcknowledged = new();

        public void Raise(float value) => Connection.Visit?.Signal(signal, value, onAcknowledged.Invoke);

        protected override void Follow(Visit visit)
        {
            foreach (Wire.IMessage happening in visit.Events)
                if (happening is Wire.Signalled { By: "script" } raised && raised.Name == signal) onSignal.Invoke((float)raised.Value);
        }
    }
}
