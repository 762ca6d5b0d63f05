"""Model order selection on data, by the EEF, AIC, BIC and MDL."""

from eefsym.selection.autoregression import select_ar
from eefsym.selection.linear import select
from eefsym.selection.polynomial import PolynomialSelection, select_polynomial
from eefsym.selection.result import Selection
from eefsym.selection.sources import SourceSelection, select_sources
from eefsym.selection.transform import select_transform

__all__ = [
    "PolynomialSelection",
    "Selection",
    "SourceSelection",
    "select",
    "select_ar",
    "select_polynomial",
    "select_sources",
    "select_transform",
]
