"""Taking files out of an index."""

from collections.abc import Sequence
from pathlib import Path

from inkgrep.errors import StoreError
from inkgrep.indexing.anchoring import LandmarkSource, preserve_landmarks
from inkgrep.scans.previews import discard_previews
from inkgrep.sources import downloads
from inkgrep.sources.access import Source
from inkgrep.sources.locations import Locator
from inkgrep.sources.remote import Remote
from inkgrep.store.catalogue import Catalogue
from inkgrep.store.collections import Collection
from inkgrep.store.documents import Document, all_documents, documents_of, holders
from inkgrep.store.writer import writing


def remove(catalogue: Catalogue, sources: Sequence[Source | Collection]) -> list[Source]:
    """Remove the documents of collections, and those that paths or addresses name, hold or list. Returns them."""
    with writing(catalogue) as writer:
        documents = _meant(catalogue, sources)
        writer.remove(documents)
        preserve_landmarks(catalogue, LandmarkSource(catalogue))
        writer.collect_garbage()
        writer.settle_collections({})
    discard_pictures(documents)
    return list(dict.fromkeys(document.path for document in documents))


def _meant(catalogue: Catalogue, sources: Sequence[Source | Collection]) -> list[Document]:
    """It refuses a path or an address that means nothing in the index."""
    locator = catalogue.locator()
    names = {each: _names(each, locator) for each in sources if not isinstance(each, Collection)}
    wanted, met, documents = set[Source]().union(*names.values()), set[Source](), []
    for document in all_documents(catalogue) if wanted else ():
        if own := wanted & _linked_holders(document, locator):
            documents.append(document)
            met |= own
    named = [each for each in catalogue.collections() if each.source in wanted]
    for collection in [*named, *(each for each in sources if isinstance(each, Collection))]:
        documents += documents_of(catalogue, collection.name)
        met.add(collection.source)
    for source, own in names.items():
        if not own & met:
            raise StoreError(f"{source} is not in the index")
    return documents


def discard_pictures(documents: Sequence[Document]) -> None:
    """Delete their previews and downloads from the caches, so that nothing is left of what was removed."""
    discard_previews(document.hash for document in documents if document.hash)
    downloads.CACHE.discard(document.hash for document in documents if document.hash)


def _names(source: Source, locator: Locator) -> set[Source]:
    """As the index would name it, and with links resolved."""
    if isinstance(source, Remote):
        return {source}
    return {locator.named(source), source.resolve() if source.is_dir() else locator.real(locator.named(source))}


def _linked_holders(document: Document, locator: Locator) -> set[Source]:
    """Its holders as the index names them, and as they are with links resolved."""
    named = holders(locator, document.location, document.listed.source if document.listed else None)
    real = [locator.real(each) for each in named if isinstance(each, Path)]
    return set(named).union(real, *(each.parents for each in real))
