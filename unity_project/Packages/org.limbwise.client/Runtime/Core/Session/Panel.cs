using System;
using System.Numerics;
using System.Text.RegularExpressions;
using Limbwise.Wire;

namespace Limbwise.Session
{
    /// <summary>
    /// The buttons in the headset: a rating from 0 to 10, and Stop. Each works by a steady gaze or by one hand.
    /// A rating takes two steps, so that a resting gaze never gives one.
    /// </summary>
    public sealed class Panel
    {
        public const int None = -1, Confirm = 11, Skip = 12, Stop = 13, Buttons = 14;
        public const float DistanceM = 1.5f, DwellS = 1.2f;
        const float Radians = MathF.PI / 180f, TurnAwayDegrees = 50f, MoveAwayM = 0.35f;

        Controls before;
        bool placed, stepped;
        int questionId = -1;
        float dwelledS;

        /// <summary>Where the panel is seen from. It stays put until the head turns or moves well away.</summary>
        public Vector3 Origin { get; private set; }
        public Quaternion Facing { get; private set; } = Quaternion.Identity;

        public int Hovered { get; private set; } = None;
        public int Selected { get; private set; } = None;

        /// <summary>How far the gaze has got towards pressing `Hovered`, from 0 to 1.</summary>
        public float Progress => Math.Clamp(dwelledS / DwellS, 0f, 1f);

        public static string Label(int button) =>
            button switch { Confirm => "OK", Skip => "Skip", Stop => "Stop", _ => button.ToString() };

        /// <summary>A button's place, from `Origin` along `Facing`.</summary>
        public static Vector3 Place(int button) => button switch
        {
            Confirm => Towards(0f, -14f),
            Skip => Towards(24f, -14f),
            Stop => Towards(0f, 32f),
            _ => Towards(5.5f * (button - 5), -4f),
        };

        public static float RadiusM(int button) => DistanceM * Radians * (button == Stop ? 5f : button > 10 ? 4f : 2.6f);

        public static Vector3 Towards(float rightDegrees, float upDegrees) => Vector3.Transform(
            DistanceM * Vector3.UnitZ, Quaternion.CreateFromYawPitchRoll(rightDegrees * Radians, -upDegrees * Radians, 0f));

        /// <summary>Breaks a text into lines that can be read without turning the head.</summary>
        public static string Wrap(string text) => Regex.Replace(text, @"(.{1,40})(?:\s+|$)|(.{40})", "$1$2\n").TrimEnd();

        public bool Shows(int button) =>
            button == Stop || (questionId >= 0 && (button != Confirm || Selected != None));

        /// <summary>Returns Confirm, Skip or Stop when one is pressed, and otherwise None.</summary>
        public int Update(in Controls controls, Question question, float elapsedS)
        {
            bool opened = (question?.Id ?? -1) != questionId;
            if (opened) (questionId, Selected, stepped) = (question?.Id ?? -1, None, false);
            bool chosen = controls.Choose && !before.Choose && !opened;
            int step = controls.Sideways == before.Sideways ? 0 : controls.Sideways;
            before = controls;

            int hovered = controls.Head.Tracked ? Look(controls.Head, opened && question != null) : None;
            // A button that appears under the gaze waits until the gaze has left it and come back.
            if (opened && hovered != Stop) dwelledS = float.NegativeInfinity;
            else dwelledS = hovered == Hovered ? dwelledS + Math.Min(elapsedS, 0.1f) : 0f;
            Hovered = hovered;

            if (step != 0 && question != null)
                (Selected, stepped) = (Selected == None ? 5 : Math.Clamp(Selected + step, 0, 10), true);
            if (chosen && stepped && hovered != Stop) return Confirm;
            if (hovered == None || !(chosen || dwelledS >= DwellS) || (stepped && hovered <= 10)) return None;
            dwelledS = float.NegativeInfinity;
            if (hovered > 10) return hovered;
            Selected = hovered;
            return None;
        }

        int Look(in Tracker head, bool recentre)
        {
            Vector3 gaze = Vector3.Transform(Vector3.UnitZ, head.Rotation);
            // The line of the ears gives the heading even when the gaze is straight down.
            Vector3 right = Vector3.Transform(Vector3.UnitX, head.Rotation);
            var heading = Quaternion.CreateFromAxisAngle(Vector3.UnitY, MathF.Atan2(-right.Z, right.X));
            bool turned = MathF.Abs(Quaternion.Dot(heading, Facing)) < MathF.Cos(TurnAwayDegrees * Radians / 2);
            if (recentre || !placed || turned || Vector3.Distance(head.Position, Origin) > MoveAwayM)
                (Origin, Facing, placed) = (head.Position, heading, true);
            for (int button = 0; button < Buttons; button++)
            {
                if (!Shows(button)) continue;
                Vector3 to = Origin + Vector3.Transform(Place(button), Facing) - head.Position;
                if (Vector3.Dot(to, gaze) > 0f && Vector3.Cross(to, gaze).Length() < RadiusM(button)) return button;
            }
            return None;
        }
    }
}
