using UnityEditor;
using UnityEditor.XR.Management;
using UnityEditor.XR.Management.Metadata;
using UnityEditor.XR.OpenXR.Features;
using UnityEngine;
using UnityEngine.XR.Hands.OpenXR;
using UnityEngine.XR.Management;
using UnityEngine.XR.OpenXR;
using UnityEngine.XR.OpenXR.Features.Interactions;

namespace Limbwise.Editing
{
    /// <summary>Does what a person would do under Project Settings > XR Plug-in Management.</summary>
    public static class HeadsetSetup
    {
        const BuildTargetGroup Desktop = BuildTargetGroup.Standalone;

        static readonly string[] Features =
        {
            HTCViveControllerProfile.featureId, ValveIndexControllerProfile.featureId,
            OculusTouchControllerProfile.featureId, HandTracking.featureId,
        };

        public static bool Done =>
            XRGeneralSettingsPerBuildTarget.XRGeneralSettingsForBuildTarget(Desktop) is { } general && general.Manager != null
            && XRPackageMetadataStore.IsLoaderAssigned(typeof(OpenXRLoader).FullName, Desktop);

        [MenuItem("Limbwise/Set Up the Headset")]
        public static void Run()
        {
            XRGeneralSettingsPerBuildTarget all = Settings();
            if (!all.HasManagerSettingsForBuildTarget(Desktop)) all.CreateDefaultManagerSettingsForBuildTarget(Desktop);
            XRGeneralSettings general = all.SettingsForBuildTarget(Desktop);
            general.InitManagerOnStart = true;
            if (!Done) XRPackageMetadataStore.AssignLoader(general.Manager, typeof(OpenXRLoader).FullName, Desktop);

            FeatureHelpers.RefreshFeatures(Desktop);
            foreach (var feature in FeatureHelpers.GetFeaturesWithIdsForBuildTarget(Desktop, Features)) feature.enabled = true;
            EditorUtility.SetDirty(all);
            EditorUtility.SetDirty(general);
            AssetDatabase.SaveAssets();
            if (Done) Debug.Log("OpenXR is set up for the Vive. Make SteamVR the OpenXR runtime, and press Play.");
            else Debug.LogError("OpenXR could not be set up. Leave Play mode, and choose Limbwise > Set Up the Headset.");
        }

        static XRGeneralSettingsPerBuildTarget Settings()
        {
            XRGeneralSettingsPerBuildTarget.XRGeneralSettingsForBuildTarget(Desktop); // Registers an asset that exists.
            if (EditorBuildSettings.TryGetConfigObject(XRGeneralSettings.k_SettingsKey, out XRGeneralSettingsPerBuildTarget all) && all != null)
                return all;
            if (!AssetDatabase.IsValidFolder("Assets/XR")) AssetDatabase.CreateFolder("Assets", "XR");
            all = ScriptableObject.CreateInstance<XRGeneralSettingsPerBuildTarget>();
            AssetDatabase.CreateAsset(all, "Assets/XR/XRGeneralSettingsPerBuildTarget.asset");
            EditorBuildSettings.AddConfigObject(XRGeneralSettings.k_SettingsKey, all, true);
            return all;
        }
    }
}
