"""How much of a page a search would find, estimated without labels from how confidently the page was read."""

import numpy as np

from inkgrep.model import Model
from inkgrep.numeric.arrays import Floats
from inkgrep.numeric.logistic import Features, probability
from inkgrep.recognition.page_arrays import PageArrays

# A page's confidence is kept within this range, so that its logit is finite.
CONFIDENCES = (0.01, 0.99)


def estimated_recall(model: Model, arrays: PageArrays) -> Floats:
    """For each page, the share of its words that a search at the default threshold finds. 0 if nothing was read."""
    recall = probability(model.config["calibration"]["recall"], recall_features(arrays))
    return np.where(arrays.pages["confidence"] > 0, recall, 0).astype(np.float32)


def recall_features(arrays: PageArrays) -> Features:
    """From the page records alone, so that no posterior is touched."""
    confidence = arrays.pages["confidence"].clip(*CONFIDENCES)
    return {"confidence_logit": np.log(confidence / (1 - confidence))}
