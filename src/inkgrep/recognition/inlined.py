"""The accessors of packed posteriors, for use inside kernels. They are apart so that indexing never loads numba."""

from numba import njit

from inkgrep.recognition import posteriors

is_first = njit(posteriors.is_first, forceinline=True)
is_exclusive = njit(posteriors.is_exclusive, forceinline=True)
symbol_of = njit(posteriors.symbol_of, forceinline=True)
cost_of = njit(posteriors.cost_of, forceinline=True)
neg_log_prob_of = njit(posteriors.neg_log_prob_of, forceinline=True)
