"""How much of a page a search would find, estimated without labels from how confidently the page was read."""

import numpy as np

from inkgrep.model import Model
from inkgrep.numeric.arrays import Floats
from inkgrep.numeric.logistic import Features, logit, probability
from inkgrep.recognition.page_arrays import PageArrays

# A page's confidence is kept this far from 0 and 1, so that its logit is finite.
CLIPPING = 0.01


def estimated_recall(model: Model, arrays: PageArrays) -> Floats:
    """For each page, the share of its words that a search at the default threshold finds. 0 if nothing was read."""
    recall = probability(model.config["calibration"]["recall"], recall_features(arrays))
    return np.where(arrays.pages["confidence"] > 0, recall, 0).astype(np.float32)


def recall_features(arrays: PageArrays) -> Features:
    """The regression's features, from the page records alone, so that no posterior is touched."""
    return {"confidence_logit": logit(arrays.pages["confidence"], CLIPPING)}
