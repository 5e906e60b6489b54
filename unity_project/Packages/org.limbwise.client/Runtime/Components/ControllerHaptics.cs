using Limbwise.Session;
using UnityEngine;
using UnityEngine.XR;

namespace Limbwise
{
    /// <summary>Plays the script's vibrations on the controller that intact skin is holding.</summary>
    [AddComponentMenu("Limbwise/Controller Haptics"), DisallowMultipleComponent]
    public sealed class ControllerHaptics : MonoBehaviour
    {
        bool following;

        void Update()
        {
            Visit visit = Connection.Visit;
            if (visit == null && following) OnDisable();
            following = visit != null;
            if (visit == null) return;
            if (visit.LeftMotor.Changed) Drive(true, visit.LeftMotor.Level, visit.LeftMotor.Seconds);
            if (visit.RightMotor.Changed) Drive(false, visit.RightMotor.Level, visit.RightMotor.Seconds);
        }

        void OnDisable()
        {
            Drive(true, 0f, 0f);
            Drive(false, 0f, 0f);
        }

        // The runtime is given the length, so a pulse ends even if this program hangs.
        static void Drive(bool left, float level, float seconds)
        {
            InputDevice controller = Hardware.Controller(left);
            if (!controller.isValid) return;
            if (level > 0f) controller.SendHapticImpulse(0, level, seconds);
            else controller.StopHaptics();
        }
    }
}
