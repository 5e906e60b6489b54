using Limbwise.Session;
using UnityEngine;

namespace Limbwise
{
    /// <summary>On the monitor: the connection, the frame's age, the patient's text, ratings and Stop (or Esc).</summary>
    [AddComponentMenu("Limbwise/Desktop"), DisallowMultipleComponent]
    public sealed class Desktop : Follower
    {
        [System.NonSerialized] GUIStyle style;
        string status = "";
        float refreshS;

        void OnEnable() => useGUILayout = false;

        protected override void Follow(Visit visit)
        {
            if (Time.unscaledTime < refreshS) return;
            refreshS = Time.unscaledTime + 0.25f;
            Wire.Scene scene = visit.Client.Scene;
            status = visit.Rehearsing ? "Playing a recording. Start `limbwise demo` to go live."
                : !visit.Client.Connected ? "No backend. Start `limbwise demo` or `limbwise run`."
                : $"{scene.Exercise}: {scene.Status}. {scene.PauseReason}"
                    + (double.IsNaN(visit.FrameAgeS) ? "" : $" Frame age {1000 * visit.FrameAgeS:0} ms.");
        }

        void OnGUI()
        {
            Visit visit = Connection.Visit;
            if (visit == null) return;
            style ??= new GUIStyle(GUI.skin.box) { fontSize = 18, wordWrap = true, richText = false, alignment = TextAnchor.MiddleCenter };
            GUI.Label(new Rect(8, 8, Screen.width - 124, 36), status, style);
            bool escape = Event.current.type == EventType.KeyDown && Event.current.keyCode == KeyCode.Escape;
            if (GUI.Button(new Rect(Screen.width - 108, 8, 100, 36), "Stop") || escape) visit.Stop();
            if (visit.Text != "") GUI.Label(new Rect(8, Screen.height - 64, Screen.width - 16, 56), visit.Text, style);
            for (int rating = 0; rating <= 11 && visit.Question != null; rating++)
            {
                var place = new Rect(Screen.width / 2f + 50 * (rating - 6), Screen.height - 116, 46, 44);
                if (GUI.Button(place, rating > 10 ? "Skip" : Panel.Label(rating))) visit.Answer(rating > 10 ? (int?)null : rating);
            }
        }
    }
}
