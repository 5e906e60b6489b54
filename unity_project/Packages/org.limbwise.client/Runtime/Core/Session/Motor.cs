using System;

namespace Limbwise.Session
{
    /// <summary>What one controller's motor should be doing.</summary>
    public sealed class Motor
    {
        double endS;

        /// <summary>From 0, off, to 1.</summary>
        public float Level { get; private set; }

        /// <summary>How long the pulse has left.</summary>
        public float Seconds { get; private set; }

        /// <summary>Whether the motor has to be told in this frame.</summary>
        public bool Changed { get; private set; }

        internal void Update(double nowS, bool still)
        {
            Seconds = (float)Math.Max(endS - nowS, 0.0);
            Changed = Level > 0f && (still || Seconds == 0f);
            if (Changed) (Level, Seconds, endS) = (0f, 0f, nowS);
        }

        internal void Pulse(double nowS, double level, double seconds) =>
            (Level, Seconds, endS, Changed) = ((float)Math.Clamp(level, 0.0, 1.0), (float)seconds, nowS + seconds, true);
    }
}
