"""IIIF for other viewers and for our own: the Image, Presentation and Content Search APIs."""
