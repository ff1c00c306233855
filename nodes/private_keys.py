"""The two keys of LangGraph's own that we depend on, since it offers nothing public for them."""

# Whether a graph that ours is nested in has a checkpointer, which we must know before any step.
CHECKPOINTER = "__pregel_checkpointer"
# The `durability` argument would warn in a graph that has no checkpointer, as a worker's has not.
DURABILITY = "__pregel_durability"
