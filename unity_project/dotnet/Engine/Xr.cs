using System;
using System.Collections.Generic;
using UnityEngine.XR;

namespace StandIn
{
    /// <summary>The headset and controllers that a test has switched on, each with its features by name.</summary>
    public static class Devices
    {
        public static readonly Dictionary<InputDeviceCharacteristics, Dictionary<string, object>> On = new();
        public static readonly List<(string hand, float level, float seconds)> Pulses = new();
        public static readonly XRInputSubsystem Input = new XRInputSubsystem();
    }
}

namespace UnityEngine
{
    public static class SubsystemManager
    {
        public static void GetSubsystems<T>(List<T> found)
        {
            found.Clear();
            if (StandIn.Devices.On.Count > 0 && StandIn.Devices.Input is T input) found.Add(input);
        }
    }
}

namespace UnityEngine.XR
{
    [Flags] public enum InputDeviceCharacteristics { HeadMounted = 1, Controller = 64, Left = 256, Right = 512 }
    [Flags] public enum InputTrackingState { None = 0, Position = 1, Rotation = 2 }
    public enum TrackingOriginModeFlags { Device = 1, Floor = 2 }

    public sealed class XRInputSubsystem
    {
        TrackingOriginModeFlags mode = TrackingOriginModeFlags.Device;
        public bool running => true;
        public TrackingOriginModeFlags GetTrackingOriginMode() => mode;
        public bool TrySetTrackingOriginMode(TrackingOriginModeFlags wanted) => (mode = wanted) == wanted;
    }

    public struct InputFeatureUsage<T> { public string name; public InputFeatureUsage(string name) => this.name = name; }

    public static class CommonUsages
    {
        public static InputFeatureUsage<bool> isTracked = new("isTracked"), userPresence = new("userPresence"),
            menuButton = new("menuButton"), secondaryButton = new("secondaryButton"), triggerButton = new("triggerButton");
        public static InputFeatureUsage<float> trigger = new("trigger"), grip = new("grip");
        public static InputFeatureUsage<Vector2> primary2DAxis = new("primary2DAxis");
        public static InputFeatureUsage<Vector3> devicePosition = new("position"), centerEyePosition = new("position"),
            leftEyePosition = new("position"), rightEyePosition = new("position");
        public static InputFeatureUsage<Quaternion> deviceRotation = new("rotation"), centerEyeRotation = new("rotation");
        public static InputFeatureUsage<InputTrackingState> trackingState = new("trackingState");
    }

    public struct InputDevice
    {
        internal InputDeviceCharacteristics kind;
        public bool isValid => StandIn.Devices.On.ContainsKey(kind);
        public void StopHaptics() => SendHapticImpulse(0, 0f, 0f);

        public bool TryGetFeatureValue<T>(InputFeatureUsage<T> usage, out T value)
        {
            bool has = isValid && StandIn.Devices.On[kind].ContainsKey(usage.name);
            value = has ? (T)StandIn.Devices.On[kind][usage.name] : default;
            return has;
        }

        public bool SendHapticImpulse(uint channel, float amplitude, float duration)
        {
            StandIn.Devices.Pulses.Add((kind.HasFlag(InputDeviceCharacteristics.Left) ? "left" : "right", amplitude, duration));
            return true;
        }
    }

    public static class InputDevices
    {
        public static void GetDevicesWithCharacteristics(InputDeviceCharacteristics kind, List<InputDevice> found)
        {
            found.Clear();
            if (StandIn.Devices.On.ContainsKey(kind)) found.Add(new InputDevice { kind = kind });
        }
    }
}

namespace UnityEngine.XR.Hands
{
    public enum XRHandJointID { Wrist, Palm, MiddleProximal, MiddleTip }
    public struct XRHandJoint { public bool TryGetPose(out Pose pose) => throw new NotSupportedException(); }
    public struct XRHand { public bool isTracked; public XRHandJoint GetJoint(XRHandJointID id) => default; }
    public sealed class XRHandSubsystem { public bool running; public XRHand leftHand, rightHand; }
}
