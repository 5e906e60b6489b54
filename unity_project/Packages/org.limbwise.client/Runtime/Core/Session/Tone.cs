using System;

namespace Limbwise.Session
{
    /// <summary>A soft, struck note.</summary>
    public static class Tone
    {
        public const int RateHz = 22050;

        public static float[] Samples(int midiNote)
        {
            double hertz = 440 * Math.Pow(2, (midiNote - 69) / 12.0);
            var samples = new float[RateHz];
            for (int i = 0; i < samples.Length; i++)
            {
                double timeS = (double)i / RateHz, phase = 2 * Math.PI * hertz * timeS;
                double envelope = Math.Min(timeS / 0.005, 1) * Math.Exp(-3 * timeS) * (1 - timeS);
                samples[i] = (float)(envelope * (0.3 * Math.Sin(phase) + 0.1 * envelope * Math.Sin(2 * phase)));
            }
            return samples;
        }
    }
}
