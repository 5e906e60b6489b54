using System;
using System.Numerics;
using Limbwise.Body;
using Limbwise.Wire;

namespace Limbwise.Session
{
    /// <summary>Tells the backend when a hand or foot meets one of the designer's objects, and leaves it.</summary>
    public sealed class Feeler
    {
        const float TouchM = 0.03f, LeaveM = 0.05f;

        // Each bone that can touch, and the sensed joints on it that do.
        static readonly (string bone, string near, string far)[] Ends =
        {
            ("LeftHand", "HandLeft", "HandTipLeft"), ("RightHand", "HandRight", "HandTipRight"),
            ("LeftFoot", "AnkleLeft", "FootLeft"), ("RightFoot", "AnkleRight", "FootRight"),
        };

        readonly bool[] touching = new bool[Ends.Length];
        readonly Func<Vector3, float> distance;
        readonly Action<string, bool> changed;
        readonly int prop;
        readonly string name;
        Figure felt;

        /// <summary>For a prop's id, or for 0 and the name of a part of the scenery.</summary>
        public Feeler(int prop, string name, Func<Vector3, float> distance, Action<string, bool> changed) =>
            (this.prop, this.name, this.distance, this.changed) = (prop, prop == 0 ? Visit.Checked(name) : "", distance, changed);

        /// <summary>A hand that is touching now, or null.</summary>
        public string Hand => touching[0] ? Ends[0].bone : touching[1] ? Ends[1].bone : null;

        /// <summary>With `present` false, every contact ends.</summary>
        public void Update(Visit visit, bool present = true)
        {
            if (felt != visit.Client.Figure) Array.Clear(touching, 0, touching.Length);
            felt = visit.Client.Figure;
            Figure figure = present ? visit.Figure : null;
            for (int end = 0; end < Ends.Length; end++)
            {
                (string bone, string near, string far) = Ends[end];
                bool now = figure != null && Math.Min(Gap(figure, near), Gap(figure, far)) < (touching[end] ? LeaveM : TouchM);
                if (now == touching[end]) continue;
                touching[end] = now;
                if (visit.IsPatient) visit.Client.Command(new Contact { Bone = bone, Prop = prop, Name = name, Touching = now });
                changed(bone, now);
            }
        }

        float Gap(Figure figure, string joint) => distance(figure.JointPositions[Array.IndexOf(figure.Joints, joint)]);
    }
}
