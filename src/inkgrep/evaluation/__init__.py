"""How well search works on pages whose text is known."""
