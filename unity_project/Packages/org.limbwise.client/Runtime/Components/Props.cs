using System;
using System.Collections.Generic;
using System.Linq;
using Limbwise.Session;
using UnityEngine;

namespace Limbwise
{
    /// <summary>Keeps a copy of a prefab for each of the script's props.</summary>
    [AddComponentMenu("Limbwise/Props"), DefaultExecutionOrder(-100), DisallowMultipleComponent]
    public sealed class Props : Maker
    {
        sealed class Copy
        {
            public Wire.Prop Prop;
            public GameObject Original, Object;
            public Touchable Touchable;
        }

        readonly Dictionary<int, Copy> copies = new Dictionary<int, Copy>();
        readonly Dictionary<int, AudioClip> notes = new Dictionary<int, AudioClip>();
        Dictionary<string, GameObject> originals;
        Wire.Scene synced;
        AudioSource speaker;

        internal static string[] Names() => Catalogue.Gather(false).Keys.ToArray();

        protected override void Make()
        {
            copies.Clear();
            notes.Clear();
            (originals, synced, speaker) = (null, null, Shop.Root.gameObject.AddComponent<AudioSource>());
        }

        protected override void Follow(Visit visit)
        {
            Shop.Show(!visit.Still);
            if (synced != visit.Client.Scene) Sync((synced = visit.Client.Scene).Props, visit.Still);
            foreach (Copy copy in copies.Values)
            {
                if (copy.Object == null) continue; // A designer's script destroyed it.
                Wire.Prop prop = copy.Prop;
                copy.Object.SetActive(visit.Locate(prop, out var position, out var rotation));
                float sunkM = prop.Prefab == "piano_key" ? (float)(prop.Pressed * prop.Scale) * Wire.Protocol.Prefabs[prop.Prefab].Y / 2 : 0f;
                copy.Object.transform.localScale = copy.Original.transform.localScale * (float)prop.Scale;
                copy.Object.transform.SetPositionAndRotation(
                    position.Unity() + rotation.Unity() * new Vector3(0f, -sunkM, 0f), rotation.Unity() * copy.Original.transform.localRotation);
            }
        }

        void Sync(Wire.Prop[] props, bool silent)
        {
            if (originals == null) Stock();
            Dictionary<int, string> wanted = props.ToDictionary(prop => prop.Id, prop => prop.Prefab);
            foreach (Copy gone in copies.Values.Where(copy => !wanted.TryGetValue(copy.Prop.Id, out string prefab) || prefab != copy.Prop.Prefab).ToArray())
            {
                Destroy(gone.Object);
                copies.Remove(gone.Prop.Id);
            }
            foreach (Wire.Prop prop in props)
            {
                if (!originals.TryGetValue(prop.Prefab, out GameObject original)) continue;
                if (!copies.TryGetValue(prop.Id, out Copy copy)) copy = copies[prop.Id] = Create(prop, original);
                if (copy.Object == null) continue;
                if (prop.Colour != copy.Prop.Colour) Tint(copy.Object, prop.Colour);
                if (prop.Note != 0 && prop.Pressed >= 0.5 && copy.Prop.Pressed < 0.5 && !silent) Sound(prop.Note);
                copy.Prop = prop;
                if (copy.Touchable != null) copy.Touchable.Prop = prop;
            }
        }

        void Stock()
        {
            originals = Catalogue.Gather(false);
            foreach (var prefab in Wire.Protocol.Prefabs)
                if (!originals.ContainsKey(prefab.Key)) originals[prefab.Key] = Furniture.Prefab(Shop, prefab.Key, prefab.Value.Unity());
        }

        Copy Create(Wire.Prop prop, GameObject original)
        {
            var copy = new Copy { Prop = prop, Original = original, Object = Instantiate(original, Shop.Root) };
            copy.Object.name = prop.Prefab;
            // The backend finds the contacts with built-in prefabs itself.
            if (!copy.Object.TryGetComponent(out copy.Touchable) && !Wire.Protocol.Prefabs.ContainsKey(prop.Prefab))
                copy.Touchable = copy.Object.AddComponent<Touchable>();
            if (prop.Colour != "") Tint(copy.Object, prop.Colour);
            return copy;
        }

        static void Tint(GameObject prop, string srgb)
        {
            var block = new MaterialPropertyBlock();
            foreach (string name in srgb == "" ? Array.Empty<string>() : new[] { "_Color", "_BaseColor" })
                block.SetColor(name, Workshop.Colour(srgb));
            foreach (Renderer part in prop.GetComponentsInChildren<Renderer>(true)) part.SetPropertyBlock(block);
        }

        void Sound(int note)
        {
            if (!notes.TryGetValue(note, out AudioClip clip))
            {
                float[] samples = Tone.Samples(note);
                clip = notes[note] = Shop.Own(AudioClip.Create($"Note {note}", samples.Length, 1, Tone.RateHz, false));
                clip.SetData(samples, 0);
            }
            speaker.PlayOneShot(clip);
        }
    }
}
