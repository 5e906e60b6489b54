using Limbwise;
using Limbwise.Session;
using UnityEngine;

/// <summary>The smallest custom scene: one new object, which lamp.py places and lights.</summary>
public sealed class Lamp : Follower
{
    Material paint;

    void Start()
    {
        GameObject lamp = GameObject.CreatePrimitive(PrimitiveType.Sphere);
        lamp.name = "lamp";
        lamp.transform.localScale = Vector3.one * 0.15f;
        lamp.GetComponent<Renderer>().sharedMaterial = paint = new Material(Resources.Load<Shader>("Limbwise/Lit"));
        FindAnyObjectByType<Catalogue>().prefabs.Add(lamp);
    }

    protected override void Follow(Visit visit)
    {
        visit.Scene.Parameters.TryGetValue("brightness", out double brightness);
        paint.SetColor("_Color", Color.Lerp(Color.gray, Color.yellow, (float)brightness));
    }
}
