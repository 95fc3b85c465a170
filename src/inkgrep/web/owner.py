"""Telling the person who started the server from all others, by a token as in Jupyter."""

import secrets

from starlette.datastructures import Headers

# 192 bits, as Jupyter's.
TOKEN_BYTES = 24


class Owner:
    """The token travels in a header. A cookie would also be sent to every other port of the machine."""

    def __init__(self, token: str = "") -> None:
        self.token = token or secrets.token_hex(TOKEN_BYTES)
        self.ticket = secrets.token_hex(TOKEN_BYTES)
        """Stands for the token once. A browser is launched with it, since other users can read its command line."""

    def has_sent(self, headers: Headers) -> bool:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        return scheme.lower() in ("token", "bearer") and _equal(secret.strip(), self.token)

    def sign_in(self, secret: str) -> str | None:
        """The token, in exchange for itself or the ticket."""
        if _equal(secret, self.ticket):
            self.ticket = secrets.token_hex(TOKEN_BYTES)
            return self.token
        return self.token if _equal(secret, self.token) else None


def _equal(given: str, secret: str) -> bool:
    """In constant time."""
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
