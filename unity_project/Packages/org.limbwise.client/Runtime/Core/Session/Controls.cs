using System;
using System.Numerics;
using Limbwise.Body;
using Limbwise.Wire;

namespace Limbwise.Session
{
    /// <summary>A headset, controller or bare hand, in the room, in Unity's axes.</summary>
    public struct Tracker
    {
        public bool Tracked, Bare;
        public Vector3 Position;
        public Quaternion Rotation;

        /// <summary>From 0, open, to 1, a fist.</summary>
        public float Grip;

        /// <summary>A bare hand's grip, from how near the middle fingertip is to the wrist.</summary>
        public static float Curl(Vector3 wrist, Vector3 knuckle, Vector3 tip) =>
            1.9f - Vector3.Distance(wrist, tip) / Math.Max(Vector3.Distance(wrist, knuckle), 0.01f);

        internal void CopyTo(Device device)
        {
            (device.Tracked, device.Bare, device.Grip) = (Tracked, Bare, Math.Clamp(Grip, 0f, 1f));
            (device.Position, device.Rotation) = (Axes.Flip(Position), Axes.Flip(Rotation));
        }
    }

    /// <summary>All that the patient's hardware says in one frame. On a flat screen it is empty.</summary>
    public struct Controls
    {
        public bool Headset, Worn;
        public Tracker Head, Left, Right;

        /// <summary>Held on either controller.</summary>
        public bool Stop, Choose;

        /// <summary>-1 or 1 while a pad or stick is pushed left or right.</summary>
        public int Sideways;
    }
}
