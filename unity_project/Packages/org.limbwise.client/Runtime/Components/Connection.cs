using System;
using Limbwise.Link;
using Limbwise.Session;
using UnityEngine;

namespace Limbwise
{
    /// <summary>Keeps `Visit` up to date, before any other script's Update.</summary>
    [AddComponentMenu("Limbwise/Connection"), DefaultExecutionOrder(-200), DisallowMultipleComponent]
    public sealed class Connection : MonoBehaviour
    {
        public enum Role { Patient, Therapist, Observer }

        [Tooltip("The backend's --port. A built player also takes --port on its command line.")]
        public int port = Wire.Protocol.DefaultPort;

        public Role role = Role.Patient;

        [Tooltip("In the editor, play a recording until a backend is heard. A built player never does.")]
        public bool rehearse = true;

        [Tooltip("Leave empty for the bundled recording.")]
        public TextAsset recording;

        [Tooltip("How far behind the newest frame to draw, so as to move smoothly between frames.")]
        [Range(0f, 0.05f)] public float smoothingSeconds = 0.011f;

        // These two are kept through a recompile.
        bool heardBackend, hadHeadset;
        string problem = "";

        /// <summary>The visit, or null before the first Update and while there is no Connection.</summary>
        public static Visit Visit { get; private set; }

        /// <summary>What the patient's hardware said in this frame.</summary>
        public static Controls Controls { get; private set; }

        /// <summary>The patient's stop, for a button of your own.</summary>
        public void Stop() => Visit?.Stop();

        void Update()
        {
            // Not in OnEnable, so that other scripts can add to the catalogue in Start.
            Visit ??= Open();
            Controls controls = Hardware.Read();
            controls.Headset = hadHeadset |= controls.Headset;
            Controls = controls;
            Visit.SmoothingS = smoothingSeconds;
            Visit.Update(Time.realtimeSinceStartupAsDouble, controls);
            heardBackend |= !Visit.Rehearsing;
            if (problem != Visit.Client.Problem && (problem = Visit.Client.Problem) != "") Debug.LogWarning(problem, this);
        }

        void OnDisable()
        {
            Visit?.Dispose();
            (Visit, Controls) = (null, default);
        }

        Visit Open()
        {
            Application.runInBackground = true; // The therapist's window has the focus.
            string[] arguments = Environment.GetCommandLineArgs();
            int flag = Array.IndexOf(arguments, "--port");
            if (flag >= 0 && flag + 1 < arguments.Length && !Application.isEditor) port = int.Parse(arguments[flag + 1]);
            Tape tape = null;
            if (rehearse && Application.isEditor && !heardBackend)
                tape = new Tape((recording != null ? recording : Resources.Load<TextAsset>("Limbwise/Rehearsal")).bytes);
            Wire.Hello hello = Visit.Hello(role.ToString().ToLowerInvariant(), Sceneries.Names(), Props.Names());
            return new Visit(new Sockets(port), hello, tape);
        }
    }
}
