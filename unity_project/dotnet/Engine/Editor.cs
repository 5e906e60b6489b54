// Declarations alone: the editor's code is compiled against these, and never run.
using System;
using UnityEngine;
using UnityEngine.SceneManagement;
using UnityEngine.XR.Management;
using Object = UnityEngine.Object;

namespace UnityEditor
{
    public enum BuildTargetGroup { Standalone }
    public enum BuildTarget { StandaloneWindows64 }
    public enum BuildOptions { None }
    public sealed class MenuItem : Attribute { public MenuItem(string path) { } }
    public sealed class InitializeOnLoadMethodAttribute : Attribute { }
    public sealed class EditorBuildSettingsScene { public bool enabled; public string path; }
    public static class Selection { public static GameObject activeGameObject; }
    public static class Undo { public static void RegisterCreatedObjectUndo(Object made, string name) { } }
    public static class ShaderUtil { public static bool ShaderHasError(Shader shader) => false; }
    public static class EditorApplication { public static Action update; public static bool isCompiling, isUpdating, isPlayingOrWillChangePlaymode; }
    public static class EditorUtility { public static void SetDirty(Object target) { } public static void RevealInFinder(string path) { } }
    public static class EditorUserSettings { public static string GetConfigValue(string name) => null; public static void SetConfigValue(string name, string value) { } }
    public static class BuildPipeline { public static Build.Reporting.BuildReport BuildPlayer(string[] scenes, string path, BuildTarget target, BuildOptions options) => null; }

    public static class EditorBuildSettings
    {
        public static EditorBuildSettingsScene[] scenes;
        public static bool TryGetConfigObject<T>(string name, out T found) where T : Object => throw null;
        public static void AddConfigObject(string name, Object value, bool overwrite) { }
    }

    public static class AssetDatabase
    {
        public static bool IsAssetImportWorkerProcess() => false;
        public static bool IsValidFolder(string path) => false;
        public static string CreateFolder(string parent, string name) => null;
        public static void CreateAsset(Object asset, string path) { }
        public static void SaveAssets() { }
    }
}

namespace UnityEditor.PackageManager
{
    public sealed class PackageInfo
    {
        public string resolvedPath => StandIn.Player.Package;
        public static PackageInfo FindForAssembly(System.Reflection.Assembly assembly) => new PackageInfo();
    }
}

namespace UnityEditor.Build
{
    public sealed class BuildFailedException : Exception { public BuildFailedException(string message) { } }
    public sealed class BuildPlayerContext { public void AddAdditionalPathToStreamingAssets(string file, string inside) { } }
    public abstract class BuildPlayerProcessor { public abstract void PrepareForBuild(BuildPlayerContext context); }
}

namespace UnityEditor.Build.Reporting
{
    public enum BuildResult { Succeeded }
    public struct BuildSummary { public BuildResult result; }
    public sealed class BuildReport { public BuildSummary summary; }
}

namespace UnityEditor.SceneManagement
{
    public enum NewSceneSetup { EmptyScene }
    public enum NewSceneMode { Single }

    public static class EditorSceneManager
    {
        public static bool SaveCurrentModifiedScenesIfUserWantsTo() => false;
        public static bool MarkSceneDirty(Scene scene) => false;
        public static Scene NewScene(NewSceneSetup setup, NewSceneMode mode) => default;
        public static Scene OpenScene(string path) => default;
    }
}

namespace UnityEditor.XR.Management
{
    public sealed class XRGeneralSettingsPerBuildTarget : ScriptableObject
    {
        public static XRGeneralSettings XRGeneralSettingsForBuildTarget(BuildTargetGroup group) => null;
        public XRGeneralSettings SettingsForBuildTarget(BuildTargetGroup group) => null;
        public bool HasManagerSettingsForBuildTarget(BuildTargetGroup group) => false;
        public void CreateDefaultManagerSettingsForBuildTarget(BuildTargetGroup group) { }
    }
}

namespace UnityEditor.XR.Management.Metadata
{
    public static class XRPackageMetadataStore
    {
        public static bool IsLoaderAssigned(string loader, BuildTargetGroup group) => false;
        public static bool AssignLoader(XRManagerSettings settings, string loader, BuildTargetGroup group) => false;
    }
}

namespace UnityEditor.XR.OpenXR.Features
{
    public static class FeatureHelpers
    {
        public static void RefreshFeatures(BuildTargetGroup group) { }
        public static UnityEngine.XR.OpenXR.Features.OpenXRFeature[] GetFeaturesWithIdsForBuildTarget(BuildTargetGroup group, string[] ids) => null;
    }
}

namespace UnityEngine.XR.Management
{
    public sealed class XRManagerSettings : ScriptableObject { }
    public sealed class XRGeneralSettings : ScriptableObject { public static string k_SettingsKey; public bool InitManagerOnStart; public XRManagerSettings Manager; }
}

namespace UnityEngine.XR.OpenXR { public class OpenXRLoader { } }
namespace UnityEngine.XR.OpenXR.Features { public class OpenXRFeature { public bool enabled; } }
namespace UnityEngine.XR.Hands.OpenXR { public class HandTracking { public const string featureId = ""; } }

namespace UnityEngine.XR.OpenXR.Features.Interactions
{
    public class HTCViveControllerProfile { public const string featureId = ""; }
    public class ValveIndexControllerProfile { public const string featureId = ""; }
    public class OculusTouchControllerProfile { public const string featureId = ""; }
}
