using Limbwise.Session;
using UnityEngine;
using UnityEngine.XR;

namespace Limbwise
{
    /// <summary>The one camera on the patient's display. Nothing but the headset moves it.</summary>
    [AddComponentMenu("Limbwise/Viewpoint"), DefaultExecutionOrder(-150), DisallowMultipleComponent]
    public sealed class Viewpoint : Maker
    {
        [Tooltip("With no headset, the camera stands here and looks at the second point.")]
        public Vector3 flatPosition = new Vector3(-2.4f, 1.5f, 0.2f), flatTarget = new Vector3(0f, 1f, 0.5f);

        readonly Camera[] cameras = new Camera[64];
        Vector3 position = new Vector3(0f, 1.2f, 0f);
        Quaternion rotation = Quaternion.identity;

        public static Camera Eyes { get; private set; }

        protected override void Make()
        {
            Eyes = Shop.Root.gameObject.AddComponent<Camera>();
            Eyes.gameObject.tag = "MainCamera";
            (Eyes.nearClipPlane, Eyes.farClipPlane, Eyes.backgroundColor) = (0.03f, 200f, Workshop.Colour("#ece6da"));
            foreach (AudioListener other in FindObjectsByType<AudioListener>(FindObjectsSortMode.None)) other.enabled = false;
            Eyes.gameObject.AddComponent<AudioListener>();
            Application.onBeforeRender += Place;
        }

        protected override void OnDisable()
        {
            Application.onBeforeRender -= Place;
            AudioListener.pause = false;
            base.OnDisable();
        }

        protected override void Follow(Visit visit) => Place();

        // Again just before drawing: the pose is newer then, and it undoes whatever other scripts did.
        void Place()
        {
            bool headset = Connection.Controls.Headset, still = Connection.Visit?.Still ?? true;
            Eyes.cullingMask = still ? (1 << Layers.Room) | (1 << Layers.Inside) : headset ? ~(1 << Layers.Outside) : ~0;
            AudioListener.pause = still;
            for (int i = Camera.allCamerasCount <= cameras.Length ? Camera.GetAllCameras(cameras) : 0; i-- > 0;)
                if (cameras[i] != Eyes && cameras[i].targetTexture == null && cameras[i].targetDisplay == 0) cameras[i].enabled = false;
            if (!headset)
            {
                Eyes.transform.SetPositionAndRotation(flatPosition, Quaternion.LookRotation(flatTarget - flatPosition));
                return;
            }
            InputDevice head = Hardware.Head;
            if (Hardware.Tracks(head, InputTrackingState.Position) && head.TryGetFeatureValue(CommonUsages.centerEyePosition, out Vector3 at))
                position = at;
            if (Hardware.Tracks(head, InputTrackingState.Rotation) && head.TryGetFeatureValue(CommonUsages.centerEyeRotation, out Quaternion turn))
                rotation = turn;
            Eyes.transform.SetPositionAndRotation(position, rotation);
        }
    }
}
