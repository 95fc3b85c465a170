"""Taking files out of an index."""

from collections.abc import Iterable
from pathlib import Path

from inkgrep.errors import StoreError
from inkgrep.indexing.anchoring import LandmarkSource, preserve_landmarks
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.documents import all_documents
from inkgrep.store.writer import writing


def remove(catalogue: Catalogue, paths: Iterable[Path]) -> list[Path]:
    """The files that are, or lie below, `paths`, by their names or through links. Each path must name some."""
    with writing(catalogue) as writer:
        locator = catalogue.locator()
        names = {
            path: {locator.named(path), path.resolve() if path.is_dir() else locator.real(locator.named(path))}
            for path in paths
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
        writer.remove(documents)
        preserve_landmarks(catalogue, LandmarkSource(catalogue))
        writer.collect_garbage()
    return [document.path for document in documents]
