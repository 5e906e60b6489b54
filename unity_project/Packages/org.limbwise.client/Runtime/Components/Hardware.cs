using System.Collections.Generic;
using Limbwise.Session;
using UnityEngine;
using UnityEngine.XR;
using UnityEngine.XR.Hands;

namespace Limbwise
{
    /// <summary>Reads the headset, controllers and bare hands through Unity's XR subsystems.</summary>
    static class Hardware
    {
        static readonly List<XRInputSubsystem> inputs = new List<XRInputSubsystem>();
        static readonly List<XRHandSubsystem> hands = new List<XRHandSubsystem>();
        static readonly List<InputDevice> found = new List<InputDevice>();

        public static InputDevice Head => Find(InputDeviceCharacteristics.HeadMounted);

        public static InputDevice Controller(bool left) => Find(
            InputDeviceCharacteristics.Controller | (left ? InputDeviceCharacteristics.Left : InputDeviceCharacteristics.Right));

        public static Controls Read()
        {
            SubsystemManager.GetSubsystems(inputs);
            var controls = new Controls { Headset = inputs.Count > 0 };
            if (!controls.Headset) return controls;
            if (inputs[0].running && inputs[0].GetTrackingOriginMode() != TrackingOriginModeFlags.Floor)
                inputs[0].TrySetTrackingOriginMode(TrackingOriginModeFlags.Floor);
            InputDevice head = Head;
            controls.Head = Track(head, CommonUsages.centerEyePosition, CommonUsages.centerEyeRotation);
            controls.Worn = head.TryGetFeatureValue(CommonUsages.userPresence, out bool worn) ? worn : head.isValid;
            controls.Left = Hand(true, ref controls);
            controls.Right = Hand(false, ref controls);
            return controls;
        }

        public static bool Tracks(InputDevice device, InputTrackingState what) =>
            device.TryGetFeatureValue(CommonUsages.trackingState, out InputTrackingState state) && (state & what) == what;

        static Tracker Hand(bool left, ref Controls controls)
        {
            InputDevice device = Controller(left);
            bool Held(InputFeatureUsage<bool> button) => device.TryGetFeatureValue(button, out bool held) && held;
            float Pulled(InputFeatureUsage<float> axis) => device.TryGetFeatureValue(axis, out float pull) ? pull : 0f;

            controls.Stop |= Held(CommonUsages.menuButton) || Held(CommonUsages.secondaryButton);
            controls.Choose |= Held(CommonUsages.triggerButton);
            if (device.TryGetFeatureValue(CommonUsages.primary2DAxis, out Vector2 pad) && Mathf.Abs(pad.x) > 0.6f)
                controls.Sideways = pad.x < 0f ? -1 : 1;
            Tracker hand = Track(device, CommonUsages.devicePosition, CommonUsages.deviceRotation);
            hand.Grip = Mathf.Max(Pulled(CommonUsages.trigger), Pulled(CommonUsages.grip));
            return hand.Tracked ? hand : Bare(left);
        }

        static Tracker Bare(bool left)
        {
            SubsystemManager.GetSubsystems(hands);
            if (hands.Count == 0 || !hands[0].running) return default;
            XRHand hand = left ? hands[0].leftHand : hands[0].rightHand;
            if (!hand.isTracked
                || !hand.GetJoint(XRHandJointID.Palm).TryGetPose(out Pose palm)
                || !hand.GetJoint(XRHandJointID.Wrist).TryGetPose(out Pose wrist)
                || !hand.GetJoint(XRHandJointID.MiddleProximal).TryGetPose(out Pose knuckle)
                || !hand.GetJoint(XRHandJointID.MiddleTip).TryGetPose(out Pose tip)) return default;
            return new Tracker
            {
                Tracked = true, Bare = true, Position = palm.position.Core(), Rotation = palm.rotation.Core(),
                Grip = Tracker.Curl(wrist.position.Core(), knuckle.position.Core(), tip.position.Core()),
            };
        }

        static Tracker Track(InputDevice device, InputFeatureUsage<Vector3> at, InputFeatureUsage<Quaternion> turned) =>
            device.TryGetFeatureValue(CommonUsages.isTracked, out bool tracked) && tracked
            && Tracks(device, InputTrackingState.Position | InputTrackingState.Rotation)
            && device.TryGetFeatureValue(at, out Vector3 position) && device.TryGetFeatureValue(turned, out Quaternion rotation)
                ? new Tracker { Tracked = true, Position = position.Core(), Rotation = rotation.Core() }
                : default;

        static InputDevice Find(InputDeviceCharacteristics kind)
        {
            InputDevices.GetDevicesWithCharacteristics(kind, found);
            return found.Count > 0 ? found[0] : default;
        }
    }
}
