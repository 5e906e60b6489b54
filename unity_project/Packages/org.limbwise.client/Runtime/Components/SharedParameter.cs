using Limbwise.Session;
using UnityEngine;
using UnityEngine.Events;

namespace Limbwise
{
    /// <summary>A named number that the script and the scene share.</summary>
    [AddComponentMenu("Limbwise/Shared Parameter")]
    public sealed class SharedParameter : Follower
    {
        public string parameter = "";

        [Tooltip("Also raised with the value that is found on connecting.")]
        public UnityEvent<float> onChanged = new();

        /// <summary>Null while the visit has no such parameter.</summary>
        public double? Value { get; private set; }

        public void Set(float value) => Connection.Visit?.Set(parameter, value);

        protected override void Follow(Visit visit)
        {
            if (!visit.Client.Scene.Parameters.TryGetValue(parameter, out double value)) Value = null;
            else if (Value != value) onChanged.Invoke((float)(Value = value));
        }
    }
}
