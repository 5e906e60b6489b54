using System;
using Limbwise.Wire;

namespace Limbwise.Body
{
    /// <summary>The last few frames, and the visit's clock as seen from here.</summary>
    public sealed class Timeline
    {
        const int Kept = 8;
        const double DriftPerS = 0.002, JumpS = 0.25;

        // One more than is kept, so that a frame which proves bad has spoilt nothing.
        readonly Frame[] frames = new Frame[Kept + 1];
        int newest, count;
        double offsetS, heardS;

        public Timeline()
        {
            for (int i = 0; i < frames.Length; i++) frames[i] = new Frame();
        }

        public Frame Newest => count == 0 ? null : Back(0);

        public void Clear() => count = 0;

        /// <summary>Decodes a frame and keeps it, unless it is for another skeleton.</summary>
        public void Add(ReadOnlySpan<byte> data, Figure figure)
        {
            var reader = new Reader(data);
            Frame frame = Back(-1).Read(ref reader);
            if (!figure.Fits(frame)) throw new FormatException("A frame does not have the welcome's bones.");
            if (count > 0 && frame.TimeS < Newest.TimeS) count = 0;
            if (count == 0) offsetS = double.PositiveInfinity;
            (newest, count) = ((newest + 1) % frames.Length, Math.Min(count + 1, Kept));
        }

        /// <summary>Sets the clock by the newest frame. The quickest delivery lately is taken as instant.</summary>
        public void Heard(double nowS)
        {
            double lagS = nowS - Newest.TimeS;
            offsetS = lagS > offsetS + JumpS ? lagS : Math.Min(lagS, offsetS + DriftPerS * (nowS - heardS));
            heardS = nowS;
        }

        /// <summary>The visit's clock.</summary>
        public double VisitS(double nowS) => count == 0 ? double.NaN : nowS - offsetS;

        /// <summary>How long ago the newest pose was captured.</summary>
        public double AgeS(double nowS) => count == 0 ? double.NaN : nowS - offsetS - Newest.CapturedS;

        /// <summary>Poses the figures as they were at `timeS`. It holds the newest frame and never overshoots.</summary>
        public void Sample(double timeS, Figure figure, Figure coach)
        {
            if (count == 0) return;
            timeS -= offsetS;
            int age = 0;
            while (age + 1 < count && Back(age + 1).TimeS > timeS) age++;
            Frame to = Back(age), from = Back(Math.Min(age + 1, count - 1));
            double spanS = to.TimeS - from.TimeS;
            float share = spanS > 0 ? (float)Math.Min((timeS - from.TimeS) / spanS, 1.0) : 1f;
            figure.Blend(from, to, share);
            coach.BlendCoach(from, to, share);
        }

        Frame Back(int age) => frames[(newest - age + frames.Length) % frames.Length];
    }
}
