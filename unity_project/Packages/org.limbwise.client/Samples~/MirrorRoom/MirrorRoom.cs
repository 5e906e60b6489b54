using Limbwise;
using Limbwise.Session;
using UnityEngine;

/// <summary>
/// Mirror therapy before a mirror, with mirror_room.py. A band on the affected wrist,
/// whichever side that is, turns green when the script raises "well_done".
/// </summary>
public sealed class MirrorRoom : Maker
{
    Material paint;
    float praisedS;

    protected override void Make()
    {
        (paint, praisedS) = (Shop.Paint("#ffffff"), float.NegativeInfinity);
        BodyAnchor wrist = Workshop.Child(Shop.Root, "Affected wrist").gameObject.AddComponent<BodyAnchor>();
        (wrist.anchor, wrist.offset) = ("affected_hand", new Vector3(-0.03f, 0f, 0f));
        Transform band = Workshop.Shape(wrist.transform, PrimitiveType.Cylinder, paint, Vector3.zero, new Vector3(0.06f, 0.02f, 0.075f));
        (band.name, band.localRotation) = ("Band", Quaternion.Euler(0f, 0f, 90f));

        NamedSignal praise = Shop.Root.gameObject.AddComponent<NamedSignal>();
        praise.signal = "well_done";
        praise.onSignal.AddListener(_ => praisedS = Time.unscaledTime);
    }

    protected override void Follow(Visit visit) =>
        paint.SetColor("_Color", Color.Lerp(Color.green, Color.white, (Time.unscaledTime - praisedS) / 2f));
}
