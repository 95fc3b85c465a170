"""Taking files out of an index."""

from collections.abc import Sequence
from pathlib import Path

from inkgrep.errors import StoreError
from inkgrep.indexing.anchoring import LandmarkSource, preserve_landmarks
from inkgrep.scans.previews import discard_previews
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.collections import Collection
from inkgrep.store.documents import all_documents, documents_of
from inkgrep.store.writer import writing


def remove(catalogue: Catalogue, sources: Sequence[Path | Collection]) -> list[Path]:
    """The files of collections, and those that are or lie below paths, by their names or through links."""
    with writing(catalogue) as writer:
        locator = catalogue.locator()
        names = {
            path: {locator.named(path), path.resolve() if path.is_dir() else locator.real(locator.named(path))}
            for path in sources
            if isinstance(path, Path)
        }
        wanted, met, documents = set[Path]().union(*names.values()), set[Path](), []
        for document in all_documents(catalogue):
            real = locator.real(document.path)
            if own := wanted & {document.path, *document.path.parents, real, *real.parents}:
                documents.append(document)
                met |= own
        for path, own in names.items():
            if not own & met:
                raise StoreError(f"{path} is not in the index")
        for name in (each.name for each in sources if isinstance(each, Collection)):
            documents += documents_of(catalogue, name)
        writer.remove(documents)
        preserve_landmarks(catalogue, LandmarkSource(catalogue))
        writer.collect_garbage()
        writer.settle_collections({})
    discard_previews(document.hash for document in documents if document.hash)
    return list(dict.fromkeys(document.path for document in documents))
