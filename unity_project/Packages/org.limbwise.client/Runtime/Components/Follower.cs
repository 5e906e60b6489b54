using Limbwise.Session;
using UnityEngine;

namespace Limbwise
{
    /// <summary>A component that follows the visit in every frame. Derive your own from it.</summary>
    public abstract class Follower : MonoBehaviour
    {
        protected abstract void Follow(Visit visit);

        protected virtual void Update()
        {
            if (Connection.Visit != null) Follow(Connection.Visit);
        }
    }
}
