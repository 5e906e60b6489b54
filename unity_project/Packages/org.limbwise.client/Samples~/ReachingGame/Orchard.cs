using Limbwise;
using Limbwise.Session;
using UnityEngine;

/// <summary>
/// A reaching game, with orchard.py. It gives the script the scenery "orchard" and the prefab "apple",
/// has a hand that touches an apple pick it, and heaps up the script's "score".
/// </summary>
public sealed class Orchard : Maker
{
    const int MostInHeap = 24;

    Transform heap;

    protected override void Make()
    {
        Material red = Shop.Paint("#d6453d"), leaves = Shop.Paint("#5f8d5a"), bark = Shop.Paint("#8a6a48");
        Transform orchard = Workshop.Child(Shop.Root, "orchard"), apple = Workshop.Child(Shop.Root, "apple");
        orchard.gameObject.SetActive(false);
        apple.gameObject.SetActive(false);

        Workshop.Shape(orchard, PrimitiveType.Cylinder, Shop.Paint("#9dbb7c"), new Vector3(0f, -0.05f, 0f), new Vector3(80f, 0.1f, 80f));
        for (int tree = 0; tree < 10; tree++)
        {
            Vector3 foot = Quaternion.Euler(0f, 36f * tree, 0f) * new Vector3(0f, 0f, 5f + tree % 3);
            Workshop.Shape(orchard, PrimitiveType.Cylinder, bark, foot + new Vector3(0f, 0.9f, 0f), new Vector3(0.25f, 1.8f, 0.25f));
            Workshop.Shape(orchard, PrimitiveType.Sphere, leaves, foot + new Vector3(0f, 2.6f, 0f), Vector3.one * 2.2f);
        }

        Workshop.Shape(apple, PrimitiveType.Sphere, red, Vector3.zero, Vector3.one * 0.09f);
        Workshop.Shape(apple, PrimitiveType.Cube, bark, new Vector3(0f, 0.05f, 0f), new Vector3(0.005f, 0.03f, 0.005f));
        apple.gameObject.AddComponent<SphereCollider>().radius = 0.045f;
        apple.gameObject.AddComponent<Touchable>().grabOnTouch = true;

        heap = Workshop.Child(Shop.Root, "Heap");
        for (int picked = 0; picked < MostInHeap; picked++)
        {
            var place = new Vector3(0.1f * (picked % 6) - 0.25f, 0.045f, 1.6f + 0.1f * (picked / 6));
            Workshop.Shape(heap, PrimitiveType.Sphere, red, place, Vector3.one * 0.09f).name = $"Picked {picked + 1}";
        }

        Catalogue catalogue = Shop.Root.gameObject.AddComponent<Catalogue>();
        catalogue.sceneries.Add(orchard.gameObject);
        catalogue.prefabs.Add(apple.gameObject);
    }

    protected override void Follow(Visit visit)
    {
        visit.Scene.Parameters.TryGetValue("score", out double score);
        for (int picked = 0; picked < MostInHeap; picked++) heap.GetChild(picked).gameObject.SetActive(picked < score);
    }
}
