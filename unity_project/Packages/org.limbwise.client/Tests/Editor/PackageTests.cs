using Limbwise.Body;
using Limbwise.Link;
using Limbwise.Session;
using NUnit.Framework;
using UnityEngine;

namespace Limbwise.Tests
{
    /// <summary>What only the editor can show: that its JSON reader, importers and shader compiler accept our files.</summary>
    public sealed class PackageTests
    {
        [Test]
        public void EveryAvatarLoadsWithItsLeftHandOnTheLeft()
        {
            AvatarList list = BuiltInAvatar.List();
            Assert.IsTrue(list.Builds.Length > 0);
            foreach (string build in list.Builds)
            {
                AvatarModel model = list.Load(build);
                Assert.IsTrue(model.Starts[System.Array.IndexOf(model.Bones, "LeftHand")].X < -0.5f);
                Assert.IsTrue(model.Parts[0].Triangles.Count > 0);
            }
        }

        [Test]
        public void TheShadersCompile()
        {
            foreach (string name in new[] { "Limbwise/Lit", "Limbwise/Glass" })
            {
                Shader shader = Resources.Load<Shader>(name);
                Assert.IsTrue(shader != null && !UnityEditor.ShaderUtil.ShaderHasError(shader));
            }
        }

        [Test]
        public void TheBundledRecordingShowsABody()
        {
            var tape = new Tape(Resources.Load<TextAsset>("Limbwise/Rehearsal").bytes);
            using var visit = new Visit(tape.Play(), Visit.Hello("patient", new string[0], new string[0]));
            for (double timeS = 0; timeS < 3; timeS += 0.02) visit.Update(timeS, default);
            Assert.IsTrue(visit.Figure != null);
        }
    }
}
