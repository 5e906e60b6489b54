using Limbwise.Session;
using UnityEngine;
using UnityEngine.Events;

namespace Limbwise
{
    /// <summary>What happens in a visit, to wire up in the Inspector. Each event comes once.</summary>
    [AddComponentMenu("Limbwise/Visit Events")]
    public sealed class VisitEvents : Follower
    {
        [Tooltip("With the trial's name.")]
        public UnityEvent<string> onTrialBegan = new(), onTrialCompleted = new();

        [Tooltip("The trial was void or interrupted. With the reason.")]
        public UnityEvent<string> onTrialAbandoned = new();

        public UnityEvent onTargetTouched = new();

        [Tooltip("With the site on intact skin, such as left_upper_arm.")]
        public UnityEvent<string> onVibrated = new();

        [Tooltip("A skipped question raises nothing.")]
        public UnityEvent<int> onRated = new();

        [Tooltip("True when the patient is left with the still room. End any outputs of your own.")]
        public UnityEvent<bool> onStill = new();

        [Tooltip("With finished, stopped or failed.")]
        public UnityEvent<string> onEnded = new();

        bool? still;

        protected override void Update()
        {
            bool now = Connection.Visit?.Still ?? true;
            if (still != now) onStill.Invoke((still = now).Value);
            base.Update();
        }

        protected override void Follow(Visit visit)
        {
            foreach (Wire.IMessage happening in visit.Events)
                switch (happening)
                {
                    case Wire.TrialBegan trial: onTrialBegan.Invoke(trial.Name); break;
                    case Wire.TrialEnded { Outcome: "completed" } trial: onTrialCompleted.Invoke(trial.Name); break;
                    case Wire.TrialEnded trial: onTrialAbandoned.Invoke(trial.Reason); break;
                    case Wire.Touched _: onTargetTouched.Invoke(); break;
                    case Wire.Vibrated pulse when pulse.Level > 0 && !visit.Still: onVibrated.Invoke(pulse.Site); break;
                    case Wire.Rated { Value: int rating }: onRated.Invoke(rating); break;
                    case Wire.Ended end: onEnded.Invoke(end.Status); break;
                }
        }
    }
}
