"""The printer's LaTeX as MathML, which browsers typeset with no script and no download."""

from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element


@lru_cache(maxsize=4096)
def mathml(formula: str) -> str:
    """A `math` element for the formula, set at full size.

    >>> mathml("a < b")
    '<math displaystyle="true"><mrow><mi>a</mi><mo>&lt;</mo><mi>b</mi></mrow></math>'
    """
    math = convert_to_element(formula)
    math.attrib = {"displaystyle": "true"}
    for element in math.iter():
        _adapt(element)
    return tostring(math, encoding="unicode", method="html")


def _adapt(element: Element) -> None:
    # The library leaves character references in its text. Its own serialiser would turn
    # every escaped < back into markup.
    element.text = element.text and unescape(element.text)
