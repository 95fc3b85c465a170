"""Pages that lie on a server: a IIIF canvas, or an image that a METS file lists by its address."""

import hashlib
import json
import posixpath
import re
from dataclasses import asdict, dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

Share: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a page's width and height."""
WHOLE: Share = (0, 0, 1, 1)


class Reach(IntEnum):
    """The addresses that a request may go to. Each level includes those before it."""

    PUBLIC = 0
    LOOPBACK = 1
    PRIVATE = 2
    ANY = 3
    """Also link-local ones, where cloud machines keep their credentials."""


class RemoteImage(NamedTuple):
    url: str | None
    service: str | None = None
    """The base address of its IIIF Image API."""
    share: Share = WHOLE
    """Where it lies on the page."""


@dataclass(frozen=True)
class Details:
    """What its manifest or METS file says of a page. The catalogue keeps it as JSON."""

    name: str
    """A file name for it, made of its position and label."""
    images: tuple[RemoteImage, ...]
    size: tuple[int, int] | None = None
    """That of the canvas. Without one, the image's own pixels are the page's."""
    manifest: str | None = None
    reach: Reach = Reach.PUBLIC

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        images = tuple(RemoteImage(url, service, tuple(share)) for url, service, share in fields["images"])
        size = fields["size"] and tuple(fields["size"])
        return cls(fields["name"], images, size, fields["manifest"], Reach(fields["reach"]))


class Remote(str):
    """A canvas's id or another address. It is text, and has a `name` as a path has.

    Two manifests may use one id for different pages, and `scope` tells those apart. A `Remote` with no scope, like a
    plain string, equals each of them.
    """

    scope: str
    json: str | None
    """Its `details`; None if it is no page, or no longer one of the index."""

    def __new__(cls, address: str, scope: str = "", json: str | None = None) -> Self:
        remote = super().__new__(cls, address)
        remote.scope, remote.json = scope, json
        return remote

    def __eq__(self, other: object) -> bool:
        scopes = {self.scope, getattr(other, "scope", "")} - {""}
        return str.__eq__(self, other) is True and len(scopes) < 2

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    @cached_property
    def details(self) -> Details:
        return Details.from_json(self.json) if self.json else Details(self.rstrip("/").rpartition("/")[2], ())

    @property
    def manifest(self) -> str | None:
        """The id of the IIIF manifest that lists it."""
        return self.details.manifest

    @property
    def name(self) -> str:
        return self.details.name

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.name)[0]

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.name)[1]

    @cached_property
    def digest(self) -> str:
        """A hash of its images' addresses and its size.

        It stands in for a content hash, since a server may encode the same picture differently each time.
        """
        images = [(image.service or image.url, image.share) for image in self.details.images]
        return hashlib.sha256(json.dumps([images, self.details.size]).encode()).hexdigest()


def web_address(text: str) -> str | None:
    """`text` if it is an HTTP address, even one that has been through `Path` and lost a slash."""
    if not (parts := re.fullmatch(r"(?is)\s*(https?):(?://?|(\\))(.*?)\s*", text)):
        return None
    return f"{parts[1].lower()}://" + (parts[3].replace("\\", "/") if parts[2] else parts[3])
