"""The former name of `features`, until its callers have moved."""

from inkgrep.search.image.features import picture_features

picture_evidence = picture_features
