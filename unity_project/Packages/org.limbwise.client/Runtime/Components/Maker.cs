namespace Limbwise
{
    /// <summary>A follower that makes its own objects. They are made afresh after a recompile.</summary>
    public abstract class Maker : Follower
    {
        protected Workshop Shop { get; private set; }

        /// <summary>Makes the objects, and resets whatever remembers them.</summary>
        protected abstract void Make();

        protected virtual void OnEnable()
        {
            Shop = new Workshop("Limbwise " + GetType().Name);
            Make();
        }

        protected virtual void OnDisable() => Shop.Dispose();
    }
}
